"""One reader for each format: a function from a path and ReadOptions to a list of Contents."""

# By suffix, once any compression is taken off. Any other file is delimited text.
READERS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "simlab.data.read.spreadsheet:read"),
    **dict.fromkeys([".parquet", ".pq"], "simlab.data.read.parquet:read"),
    ".arff": "simlab.data.read.arff:read",
    ".tab": "simlab.data.read.orange:read",
    ".ts": "simlab.data.read.ts:read",
    **dict.fromkeys([".fasta", ".fa", ".fas", ".fna", ".faa"], "simlab.data.read.fasta:read"),
    ".npz": "simlab.data.read.npz:read",
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "simlab.data.read.json:read"),
    **dict.fromkeys([".libsvm", ".svm", ".svmlight"], "simlab.data.read.libsvm:read"),
    "": "simlab.data.read.delimited:read",
}
# By a pattern that a dataset's name matches, ahead of the suffix.
NAMED_READERS = {
    **dict.fromkeys(["*_TRAIN.tsv", "*_TEST.tsv", "*_TRAIN.txt", "*_TEST.txt"], "simlab.data.read.ucr:read"),
    "*.trec": "simlab.data.read.trec:read",
}
# By a pattern that the start of its text matches, where the suffix names no format.
READERS_BY_START = {
    r">.*[\r\n]+[A-Za-z*-]+[ \t]*[\r\n]": READERS[".fasta"],
    r"(?i)(<[?!][^>]*>\s*|<\w[^>]*>\s*)*<(doc|top|topic)[\s>]": NAMED_READERS["*.trec"],
    r"label\tGroup\tnum[A-Z]\w+\t": "simlab.data.read.mothur:read",
    r'\{\s*".*\}[ \t]*[\r\n]': READERS[".jsonl"],
    r"[-+\d.e]+( +qid:\d+)?( +\d+:[-+\d.eE]+)+[ \t]*(#.*)?[\r\n]": READERS[".libsvm"],
}
# The formats that are not read, each with its name and the way to convert it.
UNREAD = {
    ".biom": ("a BIOM table", "Run biom convert --to-tsv, and give the result with --transpose and --label-file."),
    ".h5ad": ("an AnnData file", "Save adata.to_df() and adata.obs as CSV, and give the second to --label-file."),
    ".mat": ("a MATLAB file", "Read it with scipy.io.loadmat, and save X and y with numpy.savez."),
    ".meg": ("a MEGA file", "In MEGA, export the distances as a matrix in CSV."),
    ".sdf": ("an SDF file", "Read it with RDKit's PandasTools.LoadSDF, and save the SMILES and labels as CSV."),
    **dict.fromkeys([".fastq", ".fq"], ("FASTQ", "Convert it to FASTA, as with seqtk seq -a.")),
    **dict.fromkeys([".rds", ".rda", ".rdata"], ("an R file", "In R, save the table with write.csv.")),
    **dict.fromkeys([".pkl", ".pickle"], ("a pickle", "Load it yourself, and give the records to simlab.run_study.")),
    **dict.fromkeys([".sav", ".dta"], ("an SPSS or Stata file", "Export it as CSV.")),
    **dict.fromkeys([".nwk", ".tre"], ("a tree", "Save the distances between its tips as a matrix.")),
}
# By a pattern that a file in the folder matches. The first that fits is taken.
FOLDER_READERS = {
    "adult.*": "simlab.data.read.adult:read",
    **dict.fromkeys(["*_TRAIN.ts*", "*_TRAIN.txt*", "*_TRAIN.arff*"], "simlab.data.read.ucr:read_folder"),
    **dict.fromkeys(["*/*.[pP][nN][gG]", "*/*.[jJ][pP]*[gG]"], "simlab.data.read.pictures:read"),
    "[tT]rain/*/*.txt": "simlab.data.read.texts:read",
    "[tT]rain/*/*": "simlab.data.read.pictures:read",
    "*[iI][dD][xX][0-9]*": "simlab.data.read.idx:read",
}
