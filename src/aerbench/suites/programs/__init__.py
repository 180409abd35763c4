"""Real programs to rebuild in a clean room. The forge makes the tasks, and this suite runs, grades and varies them."""
