"""What a newly installed board holds."""

from host.firmware import contents, launcher


def files(settings, architecture="armv6m"):
    application = contents.application(contents.firmware(settings, architecture), settings)
    folder = contents.FOLDERS[0]
    inside = {f"{folder}/{name}": content for name, content in application.items()}
    return inside | {contents.LAUNCHER: contents.launcher(), launcher.SLOT: folder.encode()}
