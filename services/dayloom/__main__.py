from dayloom.cli.main import main

main()
