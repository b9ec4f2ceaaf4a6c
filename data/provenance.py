"""Where a well-known dataset comes from, and how the copy here differs from it."""

from typing import Literal

from msgspec import Struct

from simlab.data.data import Data
from simlab.data.source import Source
from simlab.data.suites import UCI

WHOLE_ROWS = "lacks the original's rows that have a missing value"
CHANGES = {
    "autos": WHOLE_ROWS,
    "dermatology": WHOLE_ROWS,
    "wisconsin": WHOLE_ROWS,
    "cleveland": f"{WHOLE_ROWS}, and has the usual two classes, with and without disease",
    "mnist": "holds only the first 7,500 training and 2,500 test digits",
}
TITLES = {"mnist": "MNIST", "mnist-full": "MNIST", "adult": "Adult", "gunpoint": "GunPoint"}
UCR = """
ACSF1 Adiac AllGestureWiimoteX AllGestureWiimoteY AllGestureWiimoteZ ArrowHead BME Beef BeetleFly BirdChicken CBF
Car Chinatown ChlorineConcentration CinCECGTorso Coffee Computers CricketX CricketY CricketZ Crop
DiatomSizeReduction DistalPhalanxOutlineAgeGroup DistalPhalanxOutlineCorrect DistalPhalanxTW DodgerLoopDay
DodgerLoopGame DodgerLoopWeekend ECG200 ECG5000 ECGFiveDays EOGHorizontalSignal EOGVerticalSignal Earthquakes
ElectricDevices EthanolLevel FaceAll FaceFour FacesUCR FiftyWords Fish FordA FordB FreezerRegularTrain
FreezerSmallTrain Fungi GestureMidAirD1 GestureMidAirD2 GestureMidAirD3 GesturePebbleZ1 GesturePebbleZ2 GunPoint
GunPointAgeSpan GunPointMaleVersusFemale GunPointOldVersusYoung Ham HandOutlines Haptics Herring HouseTwenty
InlineSkate InsectEPGRegularTrain InsectEPGSmallTrain InsectWingbeatSound ItalyPowerDemand LargeKitchenAppliances
Lightning2 Lightning7 Mallat Meat MedicalImages MelbournePedestrian MiddlePhalanxOutlineAgeGroup
MiddlePhalanxOutlineCorrect MiddlePhalanxTW MixedShapesRegularTrain MixedShapesSmallTrain MoteStrain
NonInvasiveFetalECGThorax1 NonInvasiveFetalECGThorax2 OSULeaf OliveOil PLAID PhalangesOutlinesCorrect Phoneme
PickupGestureWiimoteZ PigAirwayPressure PigArtPressure PigCVP Plane PowerCons ProximalPhalanxOutlineAgeGroup
ProximalPhalanxOutlineCorrect ProximalPhalanxTW RefrigerationDevices Rock ScreenType SemgHandGenderCh2
SemgHandMovementCh2 SemgHandSubjectCh2 ShakeGestureWiimoteZ ShapeletSim ShapesAll SmallKitchenAppliances
SmoothSubspace SonyAIBORobotSurface1 SonyAIBORobotSurface2 StarLightCurves Strawberry SwedishLeaf Symbols
SyntheticControl ToeSegmentation1 ToeSegmentation2 Trace TwoLeadECG TwoPatterns UMD UWaveGestureLibraryAll
UWaveGestureLibraryX UWaveGestureLibraryY UWaveGestureLibraryZ Wafer Wine WordSynonyms Worms WormsTwoClass Yoga
"""
UEA = """
ArticularyWordRecognition AtrialFibrillation BasicMotions CharacterTrajectories Cricket DuckDuckGeese ERing
EigenWorms Epilepsy EthanolConcentration FaceDetection FingerMovements HandMovementDirection Handwriting Heartbeat
InsectWingbeat JapaneseVowels LSST Libras MotorImagery NATOPS PEMS-SF PenDigits PhonemeSpectra RacketSports
SelfRegulationSCP1 SelfRegulationSCP2 SpokenArabicDigits StandWalkJump UWaveGestureLibrary
"""


class Provenance(Struct, frozen=True, omit_defaults=True):
    title: str = ""
    """The dataset's name, in its own letter case."""
    archive: Literal["uci", "ucr", "uea", ""] = ""
    changes: str = ""
    """How a bundled copy differs from the original, as the end of a sentence."""


def provenance(source: Source, data: Data) -> Provenance:
    """Series are taken for an archive's if they have the name of one of its datasets, and a given split."""
    title = TITLES.get(source.bundled) or source.bundled or source.title_as_written
    name = title.removesuffix("_TRAIN")
    if data.kind.name == "series" and data.test_start and name in (*UCR.split(), *UEA.split()):
        return Provenance(name, "ucr" if name in UCR.split() else "uea")
    return Provenance(title, "uci" if source.bundled in (*UCI, "adult") else "", CHANGES.get(source.bundled, ""))
