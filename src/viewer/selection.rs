//! The box that the user selects.

use std::collections::VecDeque;
use std::task::Poll;

use bitvox_core::{Aabb, POSITION_LIMIT};
use bitvox_mesh::Face;
use glam::IVec3;

use super::probe::pick_far;
use super::query::{Query, Ray, Target};
use super::session::Session;
use crate::stream::{PendingQuery, QueryPriority};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Off,
    /// Waiting for the user to click a corner. Holds the first corner, once that is known.
    Picking(Option<IVec3>),
    Complete(Aabb),
}

/// The box of voxels that the user has selected, or is selecting.
#[derive(Default)]
pub struct Selection {
    stage: Stage,
    /// Whether the view is cropped to the selected box.
    pub crops_view: bool,
    /// The clicks whose voxels a worker is still finding, oldest first.
    clicks: VecDeque<PendingQuery<Option<Target>>>,
    /// For a box that was drawn on the map, the query that finds its height.
    full_height: Option<PendingQuery<Aabb>>,
}

impl Selection {
    /// Whether the next click chooses a corner of the box.
    pub fn is_picking(&self) -> bool {
        matches!(self.stage, Stage::Picking(_))
    }

    /// The first corner, while the second is awaited.
    pub fn first_corner(&self) -> Option<IVec3> {
        if let Stage::Picking(corner) = self.stage { corner } else { None }
    }

    /// The selected box, once both corners are chosen.
    pub fn bounds(&self) -> Option<Aabb> {
        if let Stage::Complete(bounds) = self.stage { Some(bounds) } else { None }
    }

    /// Starts a new selection, or cancels one that is half made.
    pub fn toggle(&mut self) {
        let stage = if self.is_picking() { Stage::Off } else { Stage::Picking(None) };
        *self = Self { stage, ..Self::default() };
    }

    /// Clears the selection. Returns whether there was a box, or one was being selected.
    pub fn clear(&mut self) -> bool {
        std::mem::take(self).stage != Stage::Off
    }

    /// Uses the first voxel along `ray` as the next corner, once a worker has found it.
    pub fn click(&mut self, ray: Ray, session: &Session) {
        self.clicks.push_back(pick_far(session, ray));
    }

    /// Selects a box.
    pub fn select(&mut self, bounds: Aabb) {
        log::info!("selected {bounds:?}");
        *self = Self { stage: Stage::Complete(bounds), ..Self::default() };
    }

    /// Whether a worker is still finding a corner or the height.
    pub(super) fn is_pending(&self) -> bool {
        !self.clicks.is_empty() || self.full_height.is_some()
    }

    fn add_corner(&mut self, first: Option<IVec3>, voxel: IVec3, session: &Session) {
        let Some(first) = first else {
            self.stage = Stage::Picking(Some(voxel));
            return;
        };
        let bounds = Aabb::from_corners(first, voxel);
        if session.options().map.is_some() {
            self.full_height = Some(session.ask(&Query::FullHeight(bounds), QueryPriority::Urgent));
        } else {
            self.select(bounds);
        }
    }

    /// Applies the clicks whose voxels have been found. Returns whether any click hit nothing.
    pub(super) fn receive(&mut self, session: &Session) -> bool {
        match self.full_height.as_ref().map(PendingQuery::poll) {
            Some(Poll::Pending) => return false,
            Some(Poll::Ready(Some(bounds))) => self.select(bounds),
            Some(Poll::Ready(None)) => self.full_height = None,
            None => {}
        }
        let mut has_missed = false;
        while let Some(answer) = self.clicks.front().map(PendingQuery::poll) {
            match (answer, self.stage) {
                (Poll::Pending, _) => break,
                (Poll::Ready(Some(Some(Target { voxel, .. }))), Stage::Picking(first)) => {
                    self.add_corner(first, voxel, session);
                }
                _ => has_missed |= self.is_picking(),
            }
            self.clicks.pop_front();
        }
        has_missed
    }

    /// The coordinate of the outermost voxels on one face of a box.
    pub fn side(bounds: Aabb, face: Face) -> i32 {
        if face.is_positive() { bounds.high[face.axis()] - 1 } else { bounds.low[face.axis()] }
    }

    /// Moves one face of the box to the coordinate `to`. The opposite face is pushed along if the
    /// two would cross.
    pub fn move_side(&mut self, face: Face, to: i32) {
        let Stage::Complete(Aabb { low, high }) = &mut self.stage else { return };
        let axis = face.axis();
        let to = to.clamp(-POSITION_LIMIT as i32, POSITION_LIMIT as i32);
        if face.is_positive() {
            low[axis] = low[axis].min(to);
            high[axis] = to + 1;
        } else {
            low[axis] = to;
            high[axis] = high[axis].max(to + 1);
        }
    }
}
