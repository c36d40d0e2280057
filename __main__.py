from sayso.bot.cli import main

main()
