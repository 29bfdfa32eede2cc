from forge_cross import main

main()
