"""``python -m chromacut``."""

from chromacut.cli import main

main()
