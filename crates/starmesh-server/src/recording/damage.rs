//! Files that are no longer as they were stored.

use std::fs;
use std::path::Path;

use super::files::{FILES, sync};
use super::{Member, Recording};
use crate::refusal::{Refusal, Result};
use crate::store::set_aside;
use crate::threads::lock;

impl Recording {
    /// Refuses files that are not as they were stored. Whatever reads them calls this first.
    pub(super) fn verify(&self) -> Result {
        let document = self.document();
        for file in &document.files {
            let damage = match &document.member {
                Some(Member { path, .. }) => file.change_at(path).map(|cause| {
                    format!("{} {cause}; its marks are kept for when it is back. To take in the folder as it now is, run starmesh annotate on it again", path.display())
                }),
                None => file.damage(&self.folder)?.map(|cause| {
                    format!("the store's copy of {:?} is damaged: {cause}; add the same file again, which mends it and keeps the marks", file.name)
                }),
            };
            let Some(damage) = damage else { continue };
            tracing::error!(recording = document.name, folder = %self.folder.display(), error = damage, "out of service");
            *lock(&self.damage) = Some(damage.clone());
            self.unload();
            return Err(Refusal::internal(damage));
        }
        *lock(&self.damage) = None;
        Ok(())
    }

    /// Replaces its damaged files with those in the folder `sound`.
    pub(super) fn mend(&self, sound: &Path) -> Result {
        let (_stored, files) = (self.hold()?, self.folder.join(FILES));
        for file in &self.document().files {
            if file.damage(&self.folder)?.is_some() {
                let path = files.join(&file.name);
                if path.symlink_metadata().is_ok() {
                    set_aside(&path)?;
                }
                fs::create_dir_all(&files)?;
                fs::rename(sound.join(FILES).join(&file.name), path)?;
                sync(&[&files, &self.folder]);
            }
        }
        *lock(&self.damage) = None;
        Ok(())
    }
}
