"""What a record is. Each kind has a file here, and a twin in report/records that shows its records."""

# Where two kinds hold the same records, the later one is taken.
KINDS = {
    "objects": "simlab.data.kinds.objects:Objects",
    "ids": "simlab.data.kinds.ids:Ids",
    "series": "simlab.data.kinds.series:Series",
    "text": "simlab.data.kinds.text:Text",
    "molecules": "simlab.data.kinds.molecules:Molecules",
    "sets": "simlab.data.kinds.sets:Sets",
    "sparse": "simlab.data.kinds.sparse:Sparse",
    "vectors": "simlab.data.kinds.vectors:Vectors",
    "images": "simlab.data.kinds.images:Images",
    "tables": "simlab.data.kinds.tables:Tables",
}
