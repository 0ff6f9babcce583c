from regild.cli import main

main()
