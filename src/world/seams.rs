//! Lists the meshes to draw, and finds where levels meet and caps are needed.

use glam::IVec3;

use super::MeshId;
use super::tree::Node;
use crate::voxel::{ChunkKey, Face};

/// A mesh that is part of the present view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shown {
    /// Its name in the store.
    pub id: MeshId,
    /// Which chunk it is.
    pub key: ChunkKey,
    /// Bit `face as u8` is set if the caps on that side must be drawn.
    pub caps: u8,
}

/// On each side, the node of the same level, or the coarser one that is drawn there.
type Neighbours<'a> = [Option<&'a Node>; 6];

pub(super) fn list(roots: &[Node], out: &mut Vec<Shown>) {
    for root in roots {
        let beside = |face| roots.iter().find(|other| other.key == root.key.neighbour(face));
        descend(root, Face::ALL.map(beside), out);
    }
}

fn descend(node: &Node, neighbours: Neighbours, out: &mut Vec<Shown>) {
    if node.refined {
        for (index, child) in node.children.iter().enumerate() {
            if child.refined || child.built.as_ref().is_some_and(|built| built.id.is_some()) {
                descend(child, Face::ALL.map(|face| beside(node, &neighbours, index, face)), out);
            }
        }
    } else if let Some(built) = &node.built
        && let Some(id) = built.id
    {
        let mut caps = 0;
        for (side, other) in neighbours.iter().enumerate() {
            let Some(other) = other else { continue };
            let differs = other.refined || other.key.level != node.key.level;
            // Opposite faces differ in their lowest bit.
            caps |= u8::from(differs && other.open >> (side ^ 1) & 1 == 1) << side;
        }
        if caps != 0 || built.totals.quads > 0 {
            out.push(Shown { id, key: node.key, caps });
        }
    }
}

/// The bit of a child's index that says which half it is in, along a face's axis. It is 0 if the
/// children are as tall as their parent.
fn half(face: Face, children: usize) -> usize {
    IVec3::new(1, 4, 2)[face.axis()] as usize % children
}

/// Whether a child lies on a side of its parent.
fn touches(index: usize, face: Face, children: usize) -> bool {
    let half = half(face, children);
    index & half == if face.is_positive() { half } else { 0 }
}

fn beside<'a>(
    parent: &'a Node,
    neighbours: &Neighbours<'a>,
    index: usize,
    face: Face,
) -> Option<&'a Node> {
    let count = parent.children.len();
    let holder = if touches(index, face, count) { neighbours[face as usize]? } else { parent };
    Some(if holder.refined { &holder.children[index ^ half(face, count)] } else { holder })
}

/// The sides of a parent on which one of its children is open.
pub(super) fn open_sides(children: &[Node]) -> u8 {
    let sides = |index| {
        let on = |face| u8::from(touches(index, face, children.len())) << face as u8;
        Face::ALL.into_iter().map(on).sum::<u8>()
    };
    children.iter().enumerate().fold(0, |open, (index, child)| open | child.open & sides(index))
}
