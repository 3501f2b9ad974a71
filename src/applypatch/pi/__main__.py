import signal
import sys

from .child import serve
from .wire import Wire

# Ctrl-C is to end the child as SIGTERM does. A commit holds both off until it has rolled back.
signal.signal(signal.SIGINT, signal.SIG_DFL)
serve(Wire(sys.stdin.buffer, sys.stdout.buffer))
