//! ELAN's annotation format, EAF 2.x and 3.0.

use std::collections::HashMap;

use indexmap::IndexMap;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{LineCounter, MarksFile, Sheet};
use crate::input::parts;
use crate::labels::files::{DataFile, FileName};
use crate::message::{Position, listed, quoted};
use crate::{Error, Result};

/// No document has dependent tiers nested so deep, so a longer chain of references is a circle.
const DEEPEST: usize = 64;

#[derive(Default)]
struct Document {
    /// The milliseconds of each slot that has any.
    slots: HashMap<String, f64>,
    /// Each media file, and the milliseconds into it at which the document starts.
    media: Vec<(FileName, f64)>,
    annotations: IndexMap<String, Annotation>,
}

struct Annotation {
    tier: String,
    anchor: Anchor,
    value: String,
    position: Position,
}

enum Anchor {
    Slots([String; 2]),
    /// It has the times of this annotation, and shares them with any others of its tier that do.
    Parent(String),
}

pub(super) fn read(file: &MarksFile) -> Result<Option<Sheet>> {
    if !file.has_extension("eaf") && !file.opens_with("<ANNOTATION_DOCUMENT") {
        return Ok(None);
    }
    let mut document = Document::parse(&file.text()?)?;
    document.spread_unaligned_slots();
    let origin = document.origin(file.data)?;
    document.into_sheet(origin).map(Some)
}

impl Document {
    fn parse(text: &str) -> Result<Self> {
        let (mut reader, mut lines) = (Reader::from_str(text), LineCounter::default());
        let (mut document, mut tier) = (Self::default(), String::new());
        loop {
            let event = reader.read_event();
            let position = lines.at(text, reader.buffer_position() as usize);
            let here = |error: quick_xml::Error| Error::foreign(error).at(position);
            match event.map_err(here)? {
                Event::Start(tag) if tag.name().as_ref() == "ANNOTATION_VALUE" => {
                    let raw = reader.read_text(tag.name()).map_err(here)?;
                    let value = quick_xml::escape::unescape(&raw).map_err(|error| here(error.into()))?;
                    if let Some((_, annotation)) = document.annotations.last_mut() {
                        annotation.value = value.trim().into();
                    }
                }
                Event::Start(tag) | Event::Empty(tag) => {
                    document.add(&tag, &mut tier, position).map_err(|error| error.at(position))?;
                }
                Event::End(tag) if tag.name().as_ref() == "ANNOTATION_DOCUMENT" => return Ok(document),
                Event::Eof => {
                    return Err(Error::data("this is no ELAN document, or it is cut off").at(position));
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, tag: &BytesStart, tier: &mut String, position: Position) -> Result<()> {
        let optional = |name: &str| -> Result<Option<String>> {
            let found = tag.try_get_attribute(name).map_err(Error::foreign)?;
            let unescaped =
                |raw: &str| quick_xml::escape::unescape(raw).map(String::from).map_err(Error::foreign);
            found.map(|found| unescaped(&found.value)).transpose()
        };
        let text = |name: &str| optional(name)?.ok_or_else(|| Error::data(format!("{name} is missing")));
        let time = |name: &str| {
            let number = |text: String| {
                let fault = || Error::data(format!("{} is not a number of milliseconds", quoted(&text)));
                text.trim().parse::<i64>().map(|time| time as f64).map_err(|_| fault())
            };
            optional(name)?.map(number).transpose()
        };
        let mut annotate = |anchor| -> Result<()> {
            let annotation = Annotation { tier: tier.clone(), anchor, value: String::new(), position };
            match self.annotations.insert(text("ANNOTATION_ID")?, annotation) {
                Some(_) => {
                    Err(Error::data("an earlier annotation has this one's id; save the file again in ELAN"))
                }
                None => Ok(()),
            }
        };
        match tag.name().as_ref() {
            "ALIGNABLE_ANNOTATION" => {
                annotate(Anchor::Slots([text("TIME_SLOT_REF1")?, text("TIME_SLOT_REF2")?]))?
            }
            "REF_ANNOTATION" => annotate(Anchor::Parent(text("ANNOTATION_REF")?))?,
            "TIER" => *tier = text("TIER_ID")?,
            "TIME_SLOT" => self.slots.extend(Some(text("TIME_SLOT_ID")?).zip(time("TIME_VALUE")?)),
            "MEDIA_DESCRIPTOR" => {
                let name = parts::unescaped(&optional("MEDIA_URL")?.unwrap_or_default());
                self.media.push((FileName::new(&name), time("TIME_ORIGIN")?.unwrap_or(0.0)));
            }
            "HEADER" if optional("TIME_UNITS")?.is_some_and(|unit| unit != "milliseconds") => {
                return Err(Error::data(
                    "its times count frames; save it again in ELAN, which writes milliseconds",
                ));
            }
            _ => {}
        }
        Ok(())
    }

    /// The slots within a subdivision may have no time. ELAN shows them evenly spaced.
    fn spread_unaligned_slots(&mut self) {
        let (mut start, mut waiting) = (None, Vec::new());
        for annotation in self.annotations.values() {
            let Anchor::Slots([first, last]) = &annotation.anchor else { continue };
            if let Some(&time) = self.slots.get(first) {
                (start, waiting) = (Some(time), Vec::new());
            }
            let Some((start, &end)) = start.zip(self.slots.get(last)) else {
                waiting.push(last.clone());
                continue;
            };
            let step = (end - start) / (waiting.len() + 1) as f64;
            self.slots.extend(waiting.drain(..).zip((1..).map(|nth| start + f64::from(nth) * step)));
        }
    }

    /// The origin of the media that fit the data best, or if none does, of them all.
    fn origin(&self, data: &[DataFile]) -> Result<f64> {
        let fit = |name: &FileName| data.iter().filter_map(|file| name.fit(file)).max();
        let best = self.media.iter().map(|(name, _)| fit(name)).max().flatten();
        let mut origins = self.media.iter().filter(|(name, _)| fit(name) == best).map(|&(_, origin)| origin);
        match origins.next() {
            Some(first) if origins.any(|other| other != first) => Err(Error::data(format!(
                "its media start at different times; give the data the name of one of {}",
                listed(self.media.iter().map(|(name, _)| &name.written))
            ))),
            first => Ok(first.unwrap_or(0.0)),
        }
    }

    fn into_sheet(self, origin: f64) -> Result<Sheet> {
        // The place of each dependent annotation among those of its tier that have its parent, and their count.
        let mut siblings = HashMap::<_, f64>::new();
        let mut places = HashMap::new();
        for (id, Annotation { tier, anchor, .. }) in &self.annotations {
            if let Anchor::Parent(parent) = anchor {
                let count = siblings.entry((tier, parent)).or_default();
                places.insert(id, std::mem::replace(count, *count + 1.0));
            }
        }
        let span = |id: &String| {
            let (mut id, mut share) = (id, [0.0, 1.0]);
            for _ in 0..DEEPEST {
                let annotation = self.annotations.get(id)?;
                match &annotation.anchor {
                    Anchor::Slots([first, last]) => {
                        let (start, end) = (self.slots.get(first)?, self.slots.get(last)?);
                        return Some(share.map(|share| start + share * (end - start)));
                    }
                    Anchor::Parent(parent) => {
                        share =
                            share.map(|share| (places[id] + share) / siblings[&(&annotation.tier, parent)]);
                        id = parent;
                    }
                }
            }
            None
        };
        let mut sheet = Sheet::new(["tier", "start_ms", "end_ms", "label"]);
        for (id, Annotation { tier, value, position, .. }) in &self.annotations {
            let fault = || Error::data("this annotation has no times; align it in ELAN").at(*position);
            let [start, end] = span(id).ok_or_else(fault)?.map(|time| time + origin);
            sheet
                .rows
                .push((*position, vec![tier.clone(), start.to_string(), end.to_string(), value.clone()]));
        }
        Ok(sheet)
    }
}
