import sys

if __name__ == "__main__":
    # `python -m` puts the working folder first on the path, and that folder may hold untrusted modules.
    if not sys.flags.safe_path:
        del sys.path[0]
    from .cli import main

    main()
