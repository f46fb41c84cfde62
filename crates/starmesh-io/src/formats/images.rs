//! Images as rows of raw RGB, from a folder or from a table that lists them.

use std::path::{Path, PathBuf};

use crate::columns::names;
use crate::input::parts;
use crate::message::{Message, Position, Words, counted, quoted};
use crate::records::{Cell, Declared, Header, Reader, Record, Step};
use crate::{Error, Format, ImageSize, Options, Result};

const EXTENSIONS: [&str; 11] =
    ["jpg", "jpeg", "png", "webp", "tif", "tiff", "bmp", "pnm", "pgm", "ppm", "pbm"];

pub(crate) fn open_folder(folder: &Path, options: &Options) -> Result<Box<dyn Reader>> {
    let listing = Listing::of(folder)?;
    Ok(Box::new(Images::new(Box::new(listing), 0, folder, options)))
}

/// Turns `table` into images if its first row names one that exists. `reopen` gives a second reader of it.
pub(crate) fn open_index(
    path: &Path,
    options: &Options,
    table: Box<dyn Reader>,
    reopen: impl Fn() -> Result<Box<dyn Reader>>,
) -> Result<Box<dyn Reader>> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let insists = options.format == Some(Format::Images);
    if !insists && !options.features.is_empty() {
        return Ok(table);
    }
    let mut first = Record::default();
    _ = reopen()?.read(&mut first, true);
    let names_image = |cell: &str| is_image(Path::new(cell)) && (insists || folder.join(cell).is_file());
    let Some(column) = first.texts().position(names_image) else {
        return if insists {
            Err(Error::data("no cell of the first row names an image file"))
        } else {
            Ok(table)
        };
    };
    let mut images = Images::new(table, column, folder, options);
    if !insists && first.texts().any(crate::values::number::is_number) {
        images.notices.push(
            "using the images that it lists; --input-format csv uses its numbers instead".into_message(),
        );
    }
    Ok(Box::new(images))
}

fn is_image(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// A table, with the pixels of the image that each row names as one more column.
struct Images {
    table: Box<dyn Reader>,
    column: usize,
    folder: PathBuf,
    size: ImageSize,
    header: Header,
    notices: Vec<Message>,
}

impl Images {
    fn new(table: Box<dyn Reader>, column: usize, folder: &Path, options: &Options) -> Self {
        let mut header = table.header().clone();
        header.declared.fill(Declared::Aside);
        header.push("pixels", Declared::Numeric);
        let size = options.image_size.unwrap_or_default();
        Self { table, column, folder: folder.to_owned(), size, header, notices: Vec::new() }
    }
}

impl Reader for Images {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, wait: bool) -> Result<Step> {
        let step = self.table.read(record, wait)?;
        let Step::Row = step else { return Ok(step) };
        let name = if let Cell::Text(name) = record.cell(self.column) { name.trim() } else { "" };
        Ok(match load(&self.folder.join(name), self.size)? {
            Ok(pixels) => {
                record.slots.truncate(self.header.names.len() - 1);
                record.push_vector(pixels);
                Step::Row
            }
            Err(cause) => Step::Bad(Error::data(format!("cannot read the image {}: {cause}", quoted(name)))),
        })
    }

    fn take_notices(&mut self) -> Vec<Message> {
        self.notices.drain(..).chain(self.table.take_notices()).collect()
    }
}

/// An image's RGB values from 0 to 255, or why this one file cannot be read. The outer error ends the input.
type Loaded = Result<Result<Vec<f64>, String>>;

#[cfg(not(feature = "images"))]
fn load(_: &Path, _: ImageSize) -> Loaded {
    Err(super::left_out("images", "images"))
}

#[cfg(feature = "images")]
fn load(path: &Path, size: ImageSize) -> Loaded {
    Ok(decode(path, size).map_err(|error| error.to_string()))
}

#[cfg(feature = "images")]
fn decode(path: &Path, size: ImageSize) -> image::ImageResult<Vec<f64>> {
    use image::imageops::FilterType;
    use image::{DynamicImage, ImageDecoder, ImageReader, Limits};

    let mut limits = Limits::default();
    limits.max_alloc = Some(crate::limits::IMAGE_BYTES);
    let mut reader = ImageReader::open(path)?.with_guessed_format()?;
    reader.limits(limits.clone());
    let mut decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
    if image.color().has_alpha() {
        // What is clear shows white, as on a page. That comes before scaling, which would mix hidden colours in.
        limits.reserve(8 * u64::from(image.width()) * u64::from(image.height()))?;
        let mut pixels = image.into_rgba16();
        for image::Rgba([red, green, blue, alpha]) in pixels.pixels_mut() {
            let over_white =
                |value: u16| u16::MAX - (u32::from(!value) * u32::from(*alpha) / u32::from(u16::MAX)) as u16;
            (*red, *green, *blue) = (over_white(*red), over_white(*green), over_white(*blue));
        }
        image = if is_deep { pixels.into() } else { DynamicImage::from(pixels).into_rgb8().into() };
    }
    let scaled = image.resize_exact(size.width, size.height, FilterType::Triangle);
    Ok(scaled.into_rgb16().iter().map(|&value| f64::from(value) / 257.0).collect())
}

/// The images under a folder as a table of `file` and `label`, where the label is the subfolder's name.
struct Listing {
    header: Header,
    files: std::vec::IntoIter<String>,
    next: u64,
    notices: Vec<Message>,
}

impl Listing {
    fn of(root: &Path) -> Result<Self> {
        let (files, others): (Vec<_>, Vec<_>) = parts::files_under(root, |_| false, |_| true)?
            .into_iter()
            .partition(|file| is_image(Path::new(file)));
        let others = others.len() as u64;
        let known = EXTENSIONS.join(", ");
        if files.is_empty() {
            return Err(Error::data(format!(
                "the folder has no images ({known}); to read tables, name the files"
            )));
        }

        let mut header = Header::from_iter([("file", Declared::Aside)]);
        if files.iter().any(|file| file.contains('/')) {
            header.push(names::DEFAULT_LABEL, Declared::Aside);
        }
        let notice = (others > 0).then(|| {
            format!("left out {}; images must be {known}", counted(others, "other file")).into_message()
        });
        Ok(Self { header, files: files.into_iter(), next: 0, notices: notice.into_iter().collect() })
    }
}

impl Reader for Listing {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, record: &mut Record, _wait: bool) -> Result<Step> {
        let Some(file) = self.files.next() else { return Ok(Step::End) };
        record.start(Position::Row(self.next));
        record.push_text(&file);
        let folder = file.rsplit('/').nth(1).unwrap_or("");
        let is_class = !file
            .split('/')
            .any(|part| ["unlabelled", "unlabeled"].iter().any(|name| names::same(name, part)));
        record.push_text(if is_class { folder } else { "" });
        self.next += 1;
        Ok(Step::Row)
    }

    fn take_notices(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.notices)
    }
}
