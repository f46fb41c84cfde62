//! Opening a stream: its saved state, its first rows and its file of labels are made to agree.

use super::checks::Checks;
use super::codes::Codes;
use super::dry_run::DryRun;
use super::first_values::FirstValues;
use super::marking::Marking;
use super::parser::Parser;
use super::timeline::Timeline;
use super::{Counts, Labelling, Stream};
use crate::columns::layout::Role;
use crate::context::Context;
use crate::input::parts;
use crate::input::programs::KillOnDrop;
use crate::labels::{self, Data, LabelTable, Labels};
use crate::message::{Words, message, quoted};
use crate::records::Medium;
use crate::{Checkpoint, Input, Options, Result, formats, pictures};

impl Stream {
    /// Waits for the first data row.
    pub(crate) fn open(
        inputs: Vec<Input>,
        options: &Options,
        earlier: Option<Checkpoint>,
        labelling: Labelling,
    ) -> Result<(Self, Parser)> {
        let expects_labels = earlier.is_none() && !options.needs_no_labels;
        let dry_run = options.labels.as_ref().and_then(|_| DryRun::new(&inputs, options, earlier.clone()));
        let mut state = earlier.unwrap_or_default();
        let mut context = Context { options: options.clone(), ..Context::default() };
        state.adopt(&mut context.options)?;
        let are_codes = context.options.beats && options.labels.is_none();
        let mut timeline = Timeline::new(&context.options);
        let inputs = parts::expand(inputs, options.format)?;
        let sizes = inputs.iter().map(|input| formats::size(input, options)).collect::<Result<Vec<_>>>()?;
        let (progress, programs) = (context.progress.clone(), KillOnDrop(context.programs.clone()));

        let key = context.options.key.as_deref().or(state.key_column());
        let of_stream = Options { key_from_name: context.options.key_from_name.clone(), ..options.clone() };
        let (mut table, may_lack_labels) = match labelling {
            Labelling::Read(table) => (table, true),
            Labelling::AsOptionsSay => {
                let read = |path| LabelTable::read(path, &of_stream, key, &inputs);
                (options.labels.as_deref().map(read).transpose()?, false)
            }
        };
        context.header_names.extend(table.iter().flat_map(LabelTable::referred));
        context.is_label_elsewhere =
            may_lack_labels || table.as_ref().is_some_and(|table| table.has_label_column);
        let missing_values = context.options.missing_values.clone();
        let (twins, options_ahead) =
            (inputs.iter().map_while(Input::twin).collect(), context.options.clone());
        let is_untaught = state.layout.width() == 0;
        let mut parser = Parser::open(inputs, context, &state)?;
        if !parser.header.names.is_empty() {
            pictures::check_options(options, &parser.header)?;
        }
        let suggestion = pictures::suggestion(options, &parser.header).filter(|_| state.layout.width() == 0);
        state.layout = parser.layout.clone();
        state.picture_settings.weights = parser.header.weights.clone().or(state.picture_settings.weights);
        state.history.units.clone_from(&parser.units);
        let late = state
            .layout
            .placed()
            .filter(|(at, column)| column.is_passed() && !state.later.shifts.contains_key(at));
        state.history.waiting.extend(late.map(|(at, _)| at));
        let (layout, timing) = (&state.layout, &parser.timing);
        let lag = options.labels.as_ref().and_then(|path| labels::edf_lag(path, timing, &mut parser.notices));
        let lag = lag.or_else(|| table.as_mut()?.lag(timing));
        let moved = lag.map(|lag| Options {
            label_offset: Some(lag + options.label_offset.unwrap_or(0.0)),
            ..options.clone()
        });
        let data = Data {
            layout,
            timing,
            options: moved.as_ref().unwrap_or(options),
            is_resumed: state.rows > 0,
            is_named: false,
            is_recording: parser.header.is_recording,
        };
        let dry_run = dry_run.filter(|_| !parser.header.is_slow() && parser.header.medium != Medium::Images);
        let table = table.filter(|_| layout.width() > 0);
        let tried = table.as_ref().filter(|table| options.tries_labels && !table.is_list()).cloned();
        let index = |table| Labels::of_tracks(table, &data, || dry_run.as_ref()?.length());
        let mut tracks = table.map(index).transpose()?.unwrap_or_default();
        dry_run.zip(tried).map(|(dry_run, table)| dry_run.check(table)).transpose()?;
        let are_images = matches!(parser.header.medium, Medium::Images | Medium::Saved);
        tracks.iter_mut().for_each(|labels| labels.rows_are_images = are_images);
        let are_ranges = tracks.first().map(|labels| labels.are_ranges);
        let mut marking = Marking::new(tracks, &data)?;
        let labels_are_ranges = options.ranges
            || marking.has_background()
            // Events among a background are stretches, unless the labels are a truth for every row.
            || options.background.is_some() && (are_ranges.is_some() || !options.fully_labelled)
            || are_ranges.unwrap_or(parser.header.has_ranges);
        state.later.deep.append(&mut parser.deep);
        state.later.date_order = timing.order.map(|order| order.to_string()).or(state.later.date_order);
        state.later.timebase = state.later.timebase.or(timing.start().map(|start| (start, timing.unit)));
        timeline.expect(timing, &mut state.later.burst);

        let mut notices = std::mem::take(&mut parser.notices);
        notices.extend(suggestion);
        let skipped_pictures = parser.header.skipped_pictures.clone();
        // A table for the page tells of them whenever it is opened.
        notices.extend(pictures::about_skipped(&skipped_pictures).filter(|_| !options.thumbnails));
        marking.tell(&mut notices);
        for mark in options.unlabelled.iter().filter(|mark| mark.contains(',')) {
            notices.push(message!("--unlabelled takes {} as one value; repeat it for several", quoted(mark)));
        }
        let lacks_labels =
            are_ranges.is_none() && state.layout.width() > 0 && state.layout.named(Role::Label).is_none();
        if expects_labels && lacks_labels {
            notices.push("no column is named \"label\", so there is nothing to learn from; give --label-column or --labels".into_message());
        }
        let stream = Self {
            rate: parser.timing.rate,
            has_columns: !parser.header.names.is_empty(),
            is_recording: parser.header.is_recording,
            sound_rate: parser.header.sound,
            rows_stand_alone: parser.header.is_slow() || parser.header.medium == Medium::Saved,
            codes: Codes::new(&missing_values, &parser.header, state.layout.width(), &state.later.deep),
            first_values: FirstValues::new(twins, &options_ahead, state.columns_only()),
            skipped_pictures,
            is_untaught,
            blank_rows: 0,
            knows_file: false,
            missing: options.missing,
            bad_rows: options.bad_rows,
            tracks: marking
                .labels()
                .map(|labels| labels.track.clone())
                .filter(|name| !name.is_empty())
                .collect(),
            marking,
            labels_are_ranges,
            timeline,
            checks: Checks::new(state.layout.width(), options.fully_labelled || labels_are_ranges, are_codes),
            expects_labels: expects_labels && !lacks_labels,
            counts: Counts::default(),
            notices,
            progress,
            total_bytes: sizes.into_iter().sum(),
            has_all_rows: false,
            ending: None,
            _programs: programs,
            state,
        };
        Ok((stream, parser))
    }
}
