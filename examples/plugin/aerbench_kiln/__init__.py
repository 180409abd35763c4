from pathlib import Path

BACKWARDS = Path(__file__).with_name("backwards.py")
