import sys

from p2p_chicago.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
