"""Exports a policy as C, as WebAssembly, or as a Botzone program."""
