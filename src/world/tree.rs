//! The octree. A chunk is drawn until all of its children can replace it, and the reverse, so the
//! view never has a hole or two levels in one place.

use glam::{DVec3, IVec3, Vec3Swizzles};

use super::detail::Plan;
use super::jobs::Job;
use super::store::{Built, Ledger};
use super::{ChunkMesh, Style, Viewer, seams};
use crate::voxel::{CHUNK, ChunkKey, Source};

/// A chunk that is split stays so until it is this many times as far, so that hovering at a
/// boundary changes nothing.
const HYSTERESIS: f64 = 1.12;

/// Within this distance even featureless chunks are split, so that an edit in reach finds every
/// chunk that it opens up in the tree, and they all change in one frame.
const WITHIN_REACH: f64 = 224.0;

pub(super) struct Node {
    pub key: ChunkKey,
    pub built: Option<Built>,
    /// None, or all of them, in the order of [`ChunkKey::children`].
    pub children: Vec<Node>,
    /// The children are drawn, not this chunk.
    pub refined: bool,
    /// A bit for each side on which what is drawn here can be seen into.
    pub open: u8,
    /// The last walk asked for this chunk's own mesh.
    wanted: bool,
}

impl Node {
    fn new(key: ChunkKey) -> Self {
        Self { key, built: None, children: Vec::new(), refined: false, open: 0, wanted: false }
    }

    fn drop_children(&mut self, ledger: &mut Ledger) {
        for mut child in std::mem::take(&mut self.children) {
            child.clear(ledger);
        }
        ledger.changed |= std::mem::take(&mut self.refined);
    }

    fn clear(&mut self, ledger: &mut Ledger) {
        self.drop_children(ledger);
        ledger.remove(self.built.take());
        (self.open, self.wanted) = (0, false);
    }

    /// The bytes that a new mesh for this chunk would free.
    fn replaced_bytes(&self) -> u64 {
        let own = self.built.as_ref().map_or(0, |built| built.totals.bytes);
        own + if self.refined { self.children.iter().map(Self::replaced_bytes).sum() } else { 0 }
    }

    fn holds(&self, key: ChunkKey) -> bool {
        let offset = key.origin() - self.key.origin();
        key.level <= self.key.level
            && offset.cmpge(IVec3::ZERO).all()
            && offset.cmplt(self.key.size()).all()
    }
}

/// How the memory budget stands, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Admission {
    Settled,
    /// Coarser chunks are on their way, and will free memory.
    Freeing,
    /// Something that is wanted does not fit.
    Refused,
    /// Not even a coarser chunk fits.
    Stuck,
    /// The store is full before the budget is.
    StoreFull,
}

impl Admission {
    /// Combines a walk's finding with a refusal, which can wait if memory is about to be freed.
    pub fn or(self, refusal: Self) -> Self {
        if (self, refusal) == (Self::Freeing, Self::Refused) { self } else { self.max(refusal) }
    }
}

/// The share of a budget that finer levels may fill. The rest is kept for filling holes.
fn for_refining(budget: u64) -> u64 {
    budget / 10 * 9
}

/// Lists the chunks that have a mesh or are waiting for one.
pub(super) fn live(nodes: &[Node], out: &mut Vec<ChunkKey>) {
    for node in nodes {
        out.extend((node.built.is_some() || node.wanted).then_some(node.key));
        live(&node.children, out);
    }
}

/// Notes that the source has changed in a chunk. Its mesh stays up until there is a new one.
pub(super) fn outdate(mut siblings: &mut [Node], key: ChunkKey) {
    while let Some(node) = siblings.iter_mut().find(|node| node.holds(key)) {
        if let Some(built) = &mut node.built {
            built.is_leaf = false;
            built.is_stale |= node.key == key;
            node.wanted |= node.key == key;
        }
        siblings = &mut node.children;
    }
}

/// Gives a finished chunk to its node, if that still wants it and it fits.
pub(super) fn admit(
    roots: &mut [Node],
    mesh: &ChunkMesh,
    budget: u64,
    ledger: &mut Ledger,
) -> Admission {
    let (mut siblings, mut limit) = (roots, budget);
    let node = loop {
        match siblings.iter_mut().find(|node| node.holds(mesh.key)) {
            Some(node) if node.key != mesh.key => {
                limit = if node.refined { limit } else { for_refining(budget) };
                siblings = &mut node.children;
            }
            Some(node) if node.wanted => break node,
            _ => return Admission::Settled,
        }
    };
    let freed = node.replaced_bytes();
    if mesh.bytes() > freed && ledger.totals.bytes - freed + mesh.bytes() > limit {
        return if node.refined { Admission::Stuck } else { Admission::Refused };
    }
    let mut built = ledger.insert(mesh);
    if node.refined {
        node.drop_children(ledger);
        built = built.or_else(|| ledger.insert(mesh));
    }
    let Some(built) = built else { return Admission::StoreFull };
    ledger.remove(node.built.replace(built));
    (node.open, node.wanted) = (mesh.open, false);
    Admission::Settled
}

/// One pass over the tree, which splits and drops chunks and lists those that need building.
pub(super) struct Walk<'a> {
    viewer: Viewer,
    /// Where the camera will soon be.
    ahead: DVec3,
    plan: Plan,
    budget: u64,
    style: Style,
    merging: bool,
    starved: bool,
    pub ledger: Ledger<'a>,
    pub jobs: Vec<Job>,
    pub pressure: Admission,
}

impl<'a> Walk<'a> {
    pub fn new(viewer: Viewer, plan: Plan, budget: u64, style: Style, ledger: Ledger<'a>) -> Self {
        let ahead = viewer.ahead(plan.split[1]);
        let (jobs, pressure) = (Vec::new(), Admission::Settled);
        Self {
            viewer,
            ahead,
            plan,
            budget,
            style,
            merging: false,
            starved: false,
            ledger,
            jobs,
            pressure,
        }
    }

    pub fn roots(&mut self, roots: &mut Vec<Node>, source: &dyn Source) {
        let keys = source.roots(self.viewer.eye, self.load_distance() * HYSTERESIS);
        for mut root in roots.extract_if(.., |root| !keys.contains(&root.key)) {
            root.clear(&mut self.ledger);
        }
        for key in keys {
            if roots.iter().all(|root| root.key != key) {
                roots.push(Node::new(key));
            }
        }
        for root in roots {
            self.visit(root, None);
        }
        if self.merging {
            self.pressure = Admission::Freeing;
        } else if self.starved || self.ledger.totals.bytes > self.budget {
            self.pressure = Admission::Refused;
        }
    }

    /// Chunks load a little beyond the view, so that they arrive behind the fog.
    fn load_distance(&self) -> f64 {
        self.plan.reach * 1.03 + 16.0
    }

    /// Returns whether the node can be drawn without a hole. `behind` is the chunk that is drawn
    /// in its place meanwhile, if any.
    fn visit(&mut self, node: &mut Node, behind: Option<ChunkKey>) -> bool {
        let gap = node.key.gap(self.viewer.eye);
        let slack = |present: bool| if present { HYSTERESIS } else { 1.0 };
        let limit = self.load_distance() * slack(node.built.is_some() || node.refined);
        if gap.xz().length_squared() > limit * limit {
            node.clear(&mut self.ledger);
            return true;
        }

        let threshold =
            self.plan.split[usize::from(node.key.level)] * slack(!node.children.is_empty());
        let near = |gap: DVec3| gap.length_squared() < threshold * threshold;
        let is_leaf = node.built.as_ref().is_some_and(|built| built.is_leaf);
        let split = !(is_leaf && gap.length() > WITHIN_REACH * slack(!node.children.is_empty()))
            && (near(gap) || threshold > 0.0 && near(node.key.gap(self.ahead)));
        // A chunk wider than the view would be a poor first picture of it.
        let skip = f64::from(node.key.size().x) > self.plan.reach;
        node.wanted = false;
        if split && (node.built.is_some() || node.refined || skip) {
            return self.refine(node, behind);
        }

        if node.refined {
            self.merging = true;
            node.children.iter_mut().for_each(stop_wanting);
        } else {
            node.drop_children(&mut self.ledger);
        }
        let fresh = |built: &Built| {
            !built.is_stale && (built.style == self.style || built.totals.quads == 0)
        };
        if !node.built.as_ref().is_some_and(fresh) {
            self.request(node, behind);
        }
        node.built.is_some() || node.refined
    }

    fn refine(&mut self, node: &mut Node, behind: Option<ChunkKey>) -> bool {
        if node.children.is_empty() {
            node.children = node.key.children().map(Node::new).collect();
        }
        let behind = if node.built.is_some() { Some(node.key) } else { behind };
        let mut ready = true;
        for child in &mut node.children {
            ready &= self.visit(child, behind);
        }
        if ready || node.built.is_none() {
            self.ledger.remove(node.built.take());
            self.ledger.changed |= !std::mem::replace(&mut node.refined, true);
            node.open = seams::open_sides(&node.children);
        }
        ready || node.built.is_some()
    }

    fn request(&mut self, node: &mut Node, behind: Option<ChunkKey>) {
        if behind.is_some() && self.ledger.totals.bytes > for_refining(self.budget) {
            self.starved = true;
            return;
        }
        // The chunk whose cells look largest is improved first. Siblings share a rank, because
        // none of them shows until all are there.
        let seen = behind.unwrap_or(node.key);
        let width = f64::from(seen.size().x);
        let remoteness = seen.gap(self.viewer.eye).length() / width + 0.5;
        let towards = (seen.origin() + seen.size() / 2).as_dvec3() - self.viewer.eye;
        let in_front = towards.dot(self.viewer.forward) + 0.8 * width > 0.45 * towards.length();
        let coarse_first = f64::from(seen.level) / CHUNK as f64;
        let rank = remoteness * if in_front { 1.0 } else { 3.0 } - coarse_first;
        let is_hole = behind.is_none() && node.built.is_none() && !node.refined;
        let is_full = self.plan.merge_first || self.ledger.totals.bytes > for_refining(self.budget);
        let urgent = is_hole || node.refined && is_full;
        node.wanted = true;
        self.jobs.push(Job { key: node.key, rank: (rank - if urgent { 1e3 } else { 0.0 }) as f32 });
    }
}

/// Leaves a subtree as it is while the chunk that will replace it is built.
fn stop_wanting(node: &mut Node) {
    node.wanted = false;
    node.children.iter_mut().for_each(stop_wanting);
}
