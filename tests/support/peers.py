"""NIST's NBIS, as an independent witness."""

import io

import nbis
from PIL import Image


def nbis_extractor():
    settings = nbis.NbisExtractorSettings(
        min_quality=0.0, get_center=False, check_fingerprint=False, compute_nfiq2=False, ppi=None
    )
    return nbis.new_nbis_extractor(settings)


def nbis_minutiae(image):
    png = io.BytesIO()
    Image.fromarray(image).save(png, "PNG")
    return nbis_extractor().extract_minutiae(png.getvalue())
