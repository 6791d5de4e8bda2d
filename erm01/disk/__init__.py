"""Bytes from and to the disk: read within limits, and written whole or not at all."""
