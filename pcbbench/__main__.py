from pcbbench.cli.app import main

main()
