from simlab.data.kinds.objects import Objects
from simlab.data.kinds.series import Series
from simlab.similarities.catalogue.customs import CUSTOMS, Customs, customs_of


def test_a_kind_from_outside_has_its_own_customs_or_else_those_of_its_base(monkeypatch):
    class Days(Objects):
        pass

    class Spectra(Series):
        name = "spectra"

    monkeypatch.setitem(CUSTOMS, Days, Customs(standard=("mine",)))
    assert customs_of(Days()).standard == ("mine",)
    spectra = customs_of(Spectra())
    assert (spectra.k, spectra.keeps_split, spectra.standard[:2]) == (1, True, ("euclidean", "dtw"))
