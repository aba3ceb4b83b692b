"""The Pico's littlefs, made and read on the host."""

from littlefs import LittleFS, UserContext

FLASH_BYTES = 2 << 20
BLOCK_BYTES = 4096
PICO_BLOCKS = 352  # at the end of flash
GEOMETRY = {"block_size": BLOCK_BYTES, "read_size": 32, "prog_size": 256, "cache_size": 1024}


def pack(files, blocks=PICO_BLOCKS):
    """A filesystem image that holds `files`, given as contents by path."""
    filesystem = LittleFS(block_count=blocks, **GEOMETRY)
    for path, contents in files.items():
        filesystem.makedirs(path.rpartition("/")[0], exist_ok=True)
        with filesystem.open(path, "wb") as file:
            file.write(contents)
    return bytes(filesystem.context.buffer)


def unpack(image):
    """The files in a filesystem image, as contents by path."""
    filesystem = LittleFS(UserContext(buffer=bytearray(image)), block_count=0, mount=False, **GEOMETRY)
    filesystem.mount()
    files = {}
    for folder, _, names in filesystem.walk("/"):
        for name in names:
            with filesystem.open(f"{folder}/{name}", "rb") as file:
                files[f"{folder}/{name}".lstrip("/")] = file.read()
    return files
