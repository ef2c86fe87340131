"""How much input is accepted. Each limit is far above real use; past it, input is refused."""

MAX_LINE_BYTES = 64 * 2**20
MAX_NESTING = 200
MAX_UNPACKED_BYTES = 8 * 2**30
# Past the first so many bytes, a file may unpack to this many times its size.
ANY_RATIO_BYTES = 256 * 2**20
MAX_PACKING_RATIO = 500
# For what must be parsed in one piece: a JSON document, a table, an archive member.
MAX_DOCUMENT_BYTES = 2**30
MAX_OPTIONS = 26
