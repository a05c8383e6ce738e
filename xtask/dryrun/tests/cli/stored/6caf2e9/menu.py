import sys
import tty

tty.setcbreak(0)
at = 0
while True:
    rows = [f"\x1b[7m> {item}\x1b[m" if row == at else f"  {item}" for row, item in enumerate(["tea", "milk"])]
    print("\x1b[2J\x1b[H" + "\n".join(rows), flush=True)
    if sys.stdin.read(1) == "q":
        break
    at = 1 - at
