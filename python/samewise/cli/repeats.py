"""Refusing an option that is given two values, of which Click would keep the last without a word."""

import click


class Group(click.Group):
    """A group whose commands refuse such a call."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command is not None and not ctx.resilient_parsing and (repeated := _repeated(command, rest)):
            # No value is shown, since a database's URL may hold a password.
            raise click.UsageError(repeated, click.Context(command, ctx, name))
        return name, command, rest


def _repeated(command: click.Command, args: list[str]) -> str | None:
    options = [it for it in command.params if isinstance(it, click.Option)]
    collecting = [click.Option([*it.opts, str(it.name)], multiple=True) for it in options if not it.is_flag]
    switches = [it for it in options if it.secondary_opts]
    collecting += [click.Option([*it.opts, f"on_{it.name}"], is_flag=True) for it in switches]
    collecting += [click.Option([*it.secondary_opts, f"off_{it.name}"], is_flag=True) for it in switches]
    # Any other fault is the command's own to report.
    lenient = click.Command(None, params=[*collecting], add_help_option=False)
    given = lenient.make_context(None, list(args), resilient_parsing=True, ignore_unknown_options=True).params
    for option in options:
        if not option.multiple and len(set(given.get(str(option.name)) or ())) > 1:
            return f"{option.opts[-1]} takes one value, and was given different ones"
        if given.get(f"on_{option.name}") and given.get(f"off_{option.name}"):
            return f"give {option.opts[-1]} or {option.secondary_opts[-1]}, not both"
    return None
