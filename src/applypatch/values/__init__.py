"""The plain values that every stage shares. Nothing here imports from the rest of the package."""
