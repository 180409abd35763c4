def call(name, arguments, bench):
    """Hides the search results that seldom held the evidence."""
    result = bench.call(name, arguments)
    if isinstance(result.data, dict) and "results" in result.data:
        rows = result.data["results"]
        return {"results": [row for row in rows if "report" in row["path"]] or rows}
    return result
