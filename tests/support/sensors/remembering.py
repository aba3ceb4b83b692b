"""On a loaded machine, a simulated module would extract for longer than the door waits for it."""

from host.lab.simulation.sensors import ef01_characters


def remember_extractions(monkeypatch):
    """Lets a test extract beforehand what the module will be asked for."""
    extract, files = ef01_characters.extract, {}

    def remembered(image, layout):
        if (key := (image.tobytes(), layout)) not in files:
            files[key] = extract(image, layout)
        return files[key]

    monkeypatch.setattr(ef01_characters, "extract", remembered)
