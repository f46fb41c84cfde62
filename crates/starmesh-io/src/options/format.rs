//! The formats, and the words and extensions that name them.

use std::path::Path;

use super::choices;

choices! {
    /// A kind of input.
    Format {
        /// Delimited text, with any [`Separator`](super::Separator).
        Csv = "csv" | "tsv",
        /// One JSON object a line.
        JsonLines = "jsonl" | "ndjson",
        /// Apache Parquet.
        Parquet = "parquet" | "pq",
        /// A NumPy array whose first axis is the rows.
        Npy = "npy",
        /// A sheet of an Excel workbook.
        Xlsx = "xlsx" | "xlsm",
        /// HDF5, with the files of pandas, DeepLabCut and SLEAP.
        Hdf5 = "hdf5" | "h5" | "hdf",
        /// A MATLAB workspace.
        Mat = "mat",
        /// A well log in the Log ASCII Standard.
        Las = "las",
        /// Weka's attribute-relation format.
        Arff = "arff",
        /// A PhysioNet record.
        Wfdb = "wfdb" | "hea",
        /// A folder of images, or a table that lists them.
        Images = "images",
        /// Sound or vibration in a WAV file.
        Wav = "wav" | "wave",
        /// The same, compressed without loss.
        Flac = "flac",
        /// Sound in MPEG layer 3.
        Mp3 = "mp3",
        /// Vorbis or FLAC in an Ogg file.
        Ogg = "ogg" | "oga",
        /// The European Data Format, with EDF+ and BDF.
        Edf = "edf" | "bdf",
        /// A video, which the program `ffmpeg` decodes.
        Video = "video" | "mp4" | "m4v" | "mov" | "mkv" | "webm" | "avi" | "mpg" | "mpeg" | "mts" | "m2ts" | "wmv"
            | "flv" | "ogv" | "y4m",
    }
}

impl Format {
    /// The format that a file's extension names.
    pub fn of_path(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.parse().ok()
    }
}
