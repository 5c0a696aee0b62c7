import pytest


@pytest.mark.parametrize("screen", ["data", "outliers", "basis", "selection", "compare"])
def test_every_screen_opens_with_tecator_loaded(dashboard, screen):
    dashboard.open(screen)
    assert dashboard.app.title[0].value == screen.title()
    assert "215 spectra, predicting fat" in dashboard.text()
    assert not dashboard.app.error
