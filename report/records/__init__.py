"""How each kind of record is shown. A kind that is not listed here is shown as text."""

DISPLAYS = {
    "ids": "simlab.report.records.text:IdDisplay",
    "images": "simlab.report.records.images:ImageDisplay",
    "molecules": "simlab.report.records.molecules:MoleculeDisplay",
    "series": "simlab.report.records.series:SeriesDisplay",
    **dict.fromkeys(["sets", "sparse"], "simlab.report.records.text:LineDisplay"),
    "tables": "simlab.report.records.tables:TableDisplay",
    "text": "simlab.report.records.text:TextDisplay",
}
