# One program in four languages, for laws.rs, which says what each first argument does.
import os
import sys
import time

what, word = sys.argv[1:]
if what == "echo":
    text = sys.stdin.read()
    sys.stdout.write(text)
    sys.stderr.write(text)
    sys.exit(int(word))
if what == "read":
    sys.stdout.write(open(word).read() if os.path.exists(word) else "none\n")
    sys.exit(0)
byte = os.read(os.open(word, os.O_RDONLY), 1)
if byte == b"k":
    os.kill(os.getpid(), 9)
if byte == b"h":
    time.sleep(60)
print("wrong" if byte == b"w" else "right")
sys.exit(byte == b"s")
