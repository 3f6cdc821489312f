from semdom.cli.attack import main

if __name__ == "__main__":
    main()
