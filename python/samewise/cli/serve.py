"""The `serve` command."""

import click

from samewise.extras import importing


@click.command()
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Default: 127.0.0.1. Off loopback, needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="Default: 8000. 0 takes a free one."
)
@click.option("--index", "index_path", metavar="FILE", help="Also serve this index, under /v1/index.")
@click.option(
    "--profile", "profiles", multiple=True, metavar="NAME|FILE", help="A profile to match with. Once for each party."
)
@click.option("--token-file", metavar="FILE", help="Holds the token that callers must send. Default: $SAMEWISE_TOKEN.")
@click.option("--workers", type=click.IntRange(min=1), default=1, metavar="N", help="Processes. Default: 1.")
def serve(
    host: str, port: int, index_path: str | None, profiles: tuple[str, ...], token_file: str | None, workers: int
) -> None:
    """Clean, key and match records over HTTP.

    The page at /docs describes the routes.
    """
    with importing("service"):
        from samewise.service import listening
        from samewise.service.app import Service, choose_profiles
        from samewise.service.protection import is_loopback

    token = listening.read_token(host, token_file)
    service = Service(choose_profiles(profiles, index_path), index_path, is_loopback(host), token)
    with listening.listen(host, port) as listener:
        url = listening.url_of(listener)
        click.echo(f"Listening on {url} with the routes described at {url}/docs", err=True)
        listening.run(service.make_app, listener, workers)


COMMANDS: list[click.Command] = [serve]
