//! The three presets.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::render::{Effect, Effects, Gpu};

/// Defaults for distance, detail and effects.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Quality {
    Low,
    Medium,
    High,
}

pub(super) struct Preset {
    pub distance: f64,
    pub detail: f64,
    pub effects: Effects,
    pub cascades: usize,
}

impl Quality {
    pub(super) fn for_adapter(gpu: &Gpu) -> Self {
        match gpu.adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => Self::Low,
            wgpu::DeviceType::DiscreteGpu => Self::High,
            _ => Self::Medium,
        }
    }

    pub(super) fn preset(self) -> Preset {
        let (distance, detail, cascades) = match self {
            Self::Low => (16_384.0, 64.0, 2),
            Self::Medium => (32_768.0, 192.0, 3),
            Self::High => (131_072.0, 384.0, 4),
        };
        let effects = if self == Self::Low {
            [Effect::Light, Effect::Glow].into()
        } else {
            Effect::ALL.into()
        };
        Preset { distance, detail, effects, cascades }
    }
}
