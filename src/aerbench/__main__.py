from aerbench.cli import main

main()
