from samewise.cli import main

main(prog_name="samewise")
