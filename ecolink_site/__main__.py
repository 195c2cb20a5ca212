from ecolink_site.cli import main

main()
