"""An agent that holds the session itself. It runs in the bench's process, so it is as trusted as the bench."""


class Weigher:
    summary = "bisects a parcel's weight, for the suite `scales`"
    needs_model = False

    def run(self, session):
        low, high = 0, 10**9
        while high - low > 1:
            middle = (low + high) // 2
            heavier = session.call("weigh", {"grams": middle}).stdout == b"heavier"
            low, high = (middle, high) if heavier else (low, middle)
        session.write({"submission/weight.txt": b"%d" % high})
        return "submitted"
