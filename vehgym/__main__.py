from vehgym.cli import main

main()
