import pytest

from pipeline.addresses import site_of


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://www.a.co.uk/x", "a.co.uk"),
        ("http://blog.A.co.uk:8080", "a.co.uk"),
        ("https://one.blogspot.com/", "one.blogspot.com"),
        ("https://shop.mill.example./", "mill.example"),
        ("https://user:secret@www.a.org/", "a.org"),
        ("http://192.0.2.7/x", "192.0.2.7"),
        ("http://[2001:DB8::1]/", "2001:db8::1"),
        ("www.a.org/page", "a.org"),
        ("https://xn--bcher-kva.de/", "bücher.de"),
        ("https://www.Bücher.de/", "bücher.de"),
        ("https://www.Straße.de/", "straße.de"),
        ("https://xn--strae-oqa.de/", "straße.de"),
        ("https://my_shop.BU\u0308CHER。de/", "bücher.de"),
        ("https://xn--abc-.de/", "xn--abc-.de"),
        ("http://localhost/", "localhost"),
        ("file:///notes/a.txt", ""),
        ("urn:uuid:1", ""),
        ("http://[broken/", ""),
        (None, ""),
    ],
)
def test_site(url, site):
    assert site_of(url) == site
