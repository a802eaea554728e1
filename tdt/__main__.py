from tdt.cli.main import main

main()
