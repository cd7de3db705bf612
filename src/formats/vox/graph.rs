//! The scene graph: nodes that link by number, in any order, and may be shared.
//!
//! Sharing lets a small file describe an enormous scene. So each node is weighed once, and the
//! graph is expanded only if the sum is within the limits.

use std::collections::{HashMap, HashSet};

use super::fields::{Dictionary, Fields, Result, damaged};
use super::model::VoxModel;
use super::placement::Placement;
use crate::formats::ModelError;

const MOST_DEPTH: usize = 1024;
/// The limits of a [`Weight`], and what each one counts.
const LIMITS: [(u64, &str); 3] =
    [(1 << 29, "voxels"), (1 << 20, "instances or blocks of 62³"), (1 << 23, "nodes")];

enum Kind {
    Transform {
        placement: Placement,
        layer: i32,
    },
    Group,
    /// The number of its model, if it has one.
    Shape(Option<i32>),
}

struct GraphNode {
    kind: Kind,
    hidden: bool,
    children: Vec<i32>,
}

/// What a node expands to.
#[derive(Clone, Copy, Default)]
struct Weight {
    counts: [u64; 3],
    depth: usize,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: HashMap<i32, GraphNode>,
    hidden_layers: HashSet<i32>,
    /// The frames at which a node has a key, or the models of a file with no nodes.
    frames: HashSet<i64>,
}

/// The key with the lowest frame number.
fn first_key<T>(keys: impl Iterator<Item = Result<(T, i64)>>) -> Result<Option<T>> {
    let keys = keys.collect::<Result<Vec<_>>>()?;
    Ok(keys.into_iter().min_by_key(|key| key.1).map(|key| key.0))
}

fn frame_number(key: &Dictionary) -> i64 {
    key.number("_f").unwrap_or(0)
}

impl Graph {
    /// Reads an `nTRN`, `nGRP` or `nSHP` section.
    pub fn read_node(&mut self, section: &[u8; 4], mut fields: Fields) -> Result<()> {
        let (id, hidden) = (fields.int()?, fields.dictionary()?.is_hidden());
        let (kind, children) = match section {
            b"nTRN" => {
                let (child, _reserved, layer) = (fields.int()?, fields.int()?, fields.int()?);
                let frames = (0..fields.count(4)?).map(|_| {
                    let frame = fields.dictionary()?;
                    self.frames.insert(frame_number(&frame));
                    Ok((Placement::of_frame(&frame)?, frame_number(&frame)))
                });
                (
                    Kind::Transform {
                        placement: first_key(frames)?.unwrap_or(Placement::IDENTITY),
                        layer,
                    },
                    vec![child],
                )
            }
            b"nGRP" => {
                (Kind::Group, (0..fields.count(4)?).map(|_| fields.int()).collect::<Result<_>>()?)
            }
            _ => {
                let models = (0..fields.count(8)?)
                    .map(|_| Ok((fields.int()?, frame_number(&fields.dictionary()?))))
                    .inspect(|key| self.frames.extend(key.iter().map(|key: &(i32, i64)| key.1)));
                (Kind::Shape(first_key(models)?), Vec::new())
            }
        };
        match self.nodes.insert(id, GraphNode { kind, hidden, children }) {
            Some(_) => Err(damaged(format!("two nodes have the number {id}"))),
            None => Ok(()),
        }
    }

    /// Reads a `LAYR` section.
    pub fn read_layer(&mut self, mut fields: Fields) -> Result<()> {
        let id = fields.int()?;
        if fields.dictionary()?.is_hidden() {
            self.hidden_layers.insert(id);
        }
        Ok(())
    }

    /// Checks every link and limit. A file with no graph gets one that shows its first model.
    pub fn finish(&mut self, shapes: &[VoxModel]) -> Result<()> {
        if self.nodes.is_empty() {
            self.frames.extend(0..shapes.len() as i64);
            let kind = Kind::Shape(shapes.first().map(|_| 0));
            self.nodes.insert(0, GraphNode { kind, hidden: false, children: Vec::new() });
        }
        let weight = self.weigh(0, 1, shapes, &mut HashMap::new())?;
        match weight.counts.into_iter().zip(LIMITS).find(|(count, (limit, _))| count > limit) {
            Some((_, (limit, what))) => Err(ModelError::TooLarge(format!(
                "its instances add up to more than {limit} {what}"
            ))),
            None => Ok(()),
        }
    }

    pub fn poses(&self) -> usize {
        self.frames.len()
    }

    fn is_shown(&self, node: &GraphNode) -> bool {
        !node.hidden
            && !matches!(node.kind, Kind::Transform { layer, .. } if self.hidden_layers.contains(&layer))
    }

    /// `known` has `None` for the nodes that are being weighed, so meeting one again is a cycle.
    fn weigh(
        &self,
        id: i32,
        depth: usize,
        shapes: &[VoxModel],
        known: &mut HashMap<i32, Option<Weight>>,
    ) -> Result<Weight> {
        let below = known.get(&id).copied().flatten().map_or(0, |weight| weight.depth);
        if depth + below > MOST_DEPTH {
            return Err(ModelError::TooLarge(format!(
                "its nodes are nested more than {MOST_DEPTH} deep"
            )));
        }
        if let Some(weight) = known.get(&id) {
            return weight.ok_or_else(|| damaged(format!("node {id} contains itself, in a cycle")));
        }
        let node = self.nodes.get(&id).ok_or_else(|| damaged(format!("node {id} is missing")))?;
        known.insert(id, None);

        let mut weight = Weight { counts: [0, 0, 1], depth: 0 };
        if let Kind::Shape(Some(model)) = node.kind {
            let shape = usize::try_from(model).ok().and_then(|model| shapes.get(model));
            let shape = shape.ok_or_else(|| {
                damaged(format!("node {id} shows model {model}, which is missing"))
            })?;
            weight.counts = [shape.voxels.len() as u64, shape.blocks(), 1];
        }
        for &child in &node.children {
            let child = self.weigh(child, depth + 1, shapes, known)?;
            weight.counts =
                std::array::from_fn(|n| weight.counts[n].saturating_add(child.counts[n]));
            weight.depth = weight.depth.max(child.depth + 1);
        }
        if !self.is_shown(node) {
            weight.counts = [0, 0, 1];
        }
        known.insert(id, Some(weight));
        Ok(weight)
    }

    /// Calls `visit` with the model and placement of each instance that shows, in the order of
    /// the file or the reverse. The graph must have passed [`finish`](Self::finish).
    pub fn expand(&self, reversed: bool, mut visit: impl FnMut(usize, Placement)) {
        let mut stack = vec![(0, Placement::Y_UP)];
        while let Some((id, outer)) = stack.pop() {
            let node = &self.nodes[&id];
            let placement = match node.kind {
                _ if !self.is_shown(node) => continue,
                Kind::Transform { placement, .. } => outer.after(&placement),
                Kind::Shape(Some(model)) => {
                    visit(model as usize, outer);
                    continue;
                }
                Kind::Group | Kind::Shape(None) => outer,
            };
            let first = stack.len();
            stack.extend(node.children.iter().map(|&child| (child, placement)));
            if !reversed {
                stack[first..].reverse();
            }
        }
    }
}
