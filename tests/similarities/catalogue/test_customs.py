from simlab.data.kinds.objects import Objects
from simlab.data.kinds.series import Series
from simlab.similarities.catalogue.customs import Customs, customs_of


def test_a_kind_from_outside_sets_its_own_customs_and_inherits_the_rest():
    class Days(Objects):
        standard = ("mine",)

    class Spectra(Series):
        name = "spectra"
        k = 3

    assert customs_of(Days()) == Customs(standard=("mine",))
    spectra = customs_of(Spectra())
    assert (spectra.k, spectra.keeps_split, spectra.standard[:2]) == (3, True, ("euclidean", "dtw"))
