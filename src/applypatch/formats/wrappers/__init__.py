"""What stands round a patch: prose, a code fence, a shell command, an indent, JSON arguments."""
