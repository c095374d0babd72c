"""`disfl-stream token ROOM`"""

from disfl_stream.cli.arguments import Parser, add_address
from disfl_stream.server.access import Access, Role, load_secret
from disfl_stream.server.links import Links
from disfl_stream.server.query import checked_room


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="disfl-stream token", description="Print the links that open a room on a shared server."
    )
    parser.add_argument("room")
    add_address(parser)
    parser.add_argument("--tls", action="store_true", help="the server has a certificate")
    options = parser.parse_args(argv)
    room = checked_room(options.room)
    links = Links(options.host or "", options.port, Access(load_secret()), options.tls)
    for role in Role:
        print(f"{role:<5}  {links.page(room, role)}\n       {links.socket(room, role)}")
    return 0
