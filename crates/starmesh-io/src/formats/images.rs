//! Images, from a folder or from a table that lists them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::input::parts;
use crate::message::{Message, Position, Words, counted, listed, message, quoted};
use crate::pictures::{self, Picture, PictureSource};
use crate::records::{Cell, Declared, Header, Medium, Reader, Record, Step};
use crate::{Error, Format, Options, Result, names};

const EXTENSIONS: [&str; 11] =
    ["jpg", "jpeg", "png", "webp", "tif", "tiff", "bmp", "pnm", "pgm", "ppm", "pbm"];
/// Pictures that are not read. Whoever has them in a folder expects rows for them, and so is told their names.
const UNREAD: [&str; 13] =
    ["heic", "heif", "avif", "gif", "jxl", "jp2", "dng", "cr2", "cr3", "nef", "arw", "orf", "raf"];

pub(crate) fn open_folder(folder: &Path, context: &Context) -> Result<Box<dyn Reader>> {
    let table = Box::new(Listing::of(folder, &context.options)?);
    Images { table, column: 0, folder: folder.to_owned(), notices: Vec::new() }.open(context)
}

/// Turns `table` into images if its first row names one that exists. `reopen` gives a second reader of it.
pub(crate) fn open_index(
    path: &Path,
    context: &Context,
    table: Box<dyn Reader>,
    reopen: impl Fn() -> Result<Box<dyn Reader>>,
) -> Result<Box<dyn Reader>> {
    let (folder, options) = (path.parent().unwrap_or(Path::new("")), &context.options);
    let insists = options.format == Some(Format::Images);
    if !insists && !options.features.is_empty() {
        return Ok(table);
    }
    let mut first = Record::default();
    let mut again = reopen()?;
    while matches!(again.read(&mut first, true), Ok(Step::Row)) && first.is_blank() {}
    let names_image = |cell: &str| is_image(Path::new(cell)) && (insists || folder.join(cell).is_file());
    let Some(column) = first.texts().position(names_image) else {
        return if insists {
            Err(Error::data("no cell of the first row names an image file"))
        } else {
            Ok(table)
        };
    };
    let mut images = Images { table, column, folder: folder.to_owned(), notices: Vec::new() };
    if !insists && options.embed.is_none() && first.texts().any(crate::values::number::is_number) {
        images.notices.push(
            "using the images that it lists; --input-format csv uses its numbers instead".into_message(),
        );
    }
    images.open(context)
}

pub(crate) fn is_image(path: &Path) -> bool {
    ends_in(path, &EXTENSIONS)
}

fn ends_in(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|extension| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// A table that names an image in each row.
struct Images {
    table: Box<dyn Reader>,
    column: usize,
    folder: PathBuf,
    notices: Vec<Message>,
}

impl Images {
    fn open(self, context: &Context) -> Result<Box<dyn Reader>> {
        let header = Header { medium: Medium::Images, ..self.table.header().clone() };
        pictures::open(&context.options, &context.embedding, || Ok((header, Box::new(self))))
    }
}

impl PictureSource for Images {
    fn next(&mut self, record: &mut Record) -> Result<(Step, Option<Picture>)> {
        let step = self.table.read(record, true)?;
        if !matches!(step, Step::Row) || record.is_blank() {
            return Ok((step, None));
        }
        let name = if let Cell::Text(name) = record.cell(self.column) { name } else { "" };
        let name = if name != name.trim() && self.folder.join(name).is_file() { name } else { name.trim() };
        Ok((step, Some(Picture::File { path: self.folder.join(name), name: name.to_owned() })))
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.notices.drain(..).chain(self.table.take_notices()).collect()
    }
}

/// The images under a folder as a table of `file` and `label`, where the label is the subfolder's name.
struct Listing {
    header: Header,
    files: std::vec::IntoIter<String>,
    has_classes: bool,
    next: u64,
    notices: Vec<Message>,
}

impl Listing {
    fn of(root: &Path, options: &Options) -> Result<Self> {
        let (files, others): (Vec<_>, Vec<_>) = parts::files_under(root, |_| false, |_| true)?
            .into_iter()
            .partition(|file| is_image(Path::new(file)));
        let (unread, others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|file| ends_in(Path::new(file), &UNREAD));
        let others = others.len() as u64;
        let known = EXTENSIONS.join(", ");
        if files.is_empty() {
            return Err(Error::data(format!(
                "the folder has no images ({known}); name its files to read them as one stream, or give a folder of \
                 recordings to `starmesh propagate`"
            )));
        }

        let mut header = Header::from_iter([("file", Declared::Aside)]);
        header.skipped_pictures = unread;
        if files.iter().any(|file| file.contains('/')) {
            header.push(names::DEFAULT_LABEL, Declared::Aside);
        }
        let notice = (others > 0).then(|| {
            format!("left out {}; images must be {known}", counted(others, "other file")).into_message()
        });
        let has_classes =
            !root.canonicalize()?.file_name().is_some_and(|name| means_unlabelled(&name.to_string_lossy()));
        let mut notices = Vec::from_iter(notice);
        // Thumbnails are for the page, which asks which subfolders are classes.
        if has_classes && options.labels.is_none() && !options.thumbnails {
            notices.extend(census(&files, &options.unlabelled).into_iter().chain(namesakes(&files)));
        }
        Ok(Self { header, files: files.into_iter(), has_classes, next: 0, notices })
    }
}

fn means_unlabelled(folder: &str) -> bool {
    ["unlabelled", "unlabeled"].iter().any(|name| names::same(name, folder))
}

/// The path of the folder that gives a file its class.
fn class_folder(file: &str) -> Option<&str> {
    Some(file.rsplit_once('/')?.0).filter(|folder| !folder.split('/').any(means_unlabelled))
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Subfolders may as well be days or cameras, so the user is shown what they were taken for.
fn census(files: &[String], unlabelled: &[String]) -> Option<Message> {
    let mut counts = BTreeMap::<_, usize>::new();
    for class in files.iter().filter_map(|file| class_folder(file)).map(last_part) {
        *counts.entry(class).or_default() += 1;
    }
    counts.retain(|class, _| unlabelled.iter().all(|name| name != class));
    let classes = listed(counts.iter().map(|(class, count)| format!("{class} ({count})")));
    let rest = counted((files.len() - counts.values().sum::<usize>()) as u64, "image");
    let census = message!(
        "subfolders are taken as classes: {}; that leaves {} to label; if one is no class, name it in --unlabelled, \
         or give --labels",
        classes,
        rest
    );
    (!counts.is_empty()).then(|| census.routine())
}

/// `train/cat` and `test/cat` are rightly one class, but `cat/2024` and `dog/2024` are not.
fn namesakes(files: &[String]) -> Option<Message> {
    let mut folders = HashMap::new();
    files.iter().filter_map(|file| class_folder(file)).find_map(|folder| {
        let first = *folders.entry(last_part(folder)).or_insert(folder);
        (first != folder).then(|| {
            message!(
                "an image's class is its innermost folder, so {} and {} are one class",
                quoted(first),
                quoted(folder)
            )
        })
    })
}

impl Reader for Listing {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        let Some(file) = self.files.next() else { return Ok(Step::End) };
        record.start(Position::Row(self.next));
        record.push_text(&file);
        let folder = class_folder(&file).filter(|_| self.has_classes);
        record.push_text(folder.map_or("", last_part));
        self.next += 1;
        Ok(Step::Row)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}
