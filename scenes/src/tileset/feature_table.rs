//! The feature table of a b3dm or an i3dm: JSON, some of whose members point into a binary body.

use glam::DVec3;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Result;

#[derive(Default)]
pub(super) struct FeatureTable<'a> {
    members: Map<String, Value>,
    body: &'a [u8],
}

impl<'a> FeatureTable<'a> {
    pub fn parse(json: &[u8], body: &'a [u8]) -> Result<Self> {
        // It should be padded with spaces, but some writers use zeros.
        let padding = json.iter().rev().take_while(|&&byte| byte == 0 || byte == b' ').count();
        let members = match &json[..json.len() - padding] {
            [] => Map::new(),
            json => serde_json::from_slice(json).map_err(|error| format!("its feature table is not valid: {error}"))?,
        };
        Ok(Self { members, body })
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.members.get(name) == Some(&Value::Bool(true))
    }

    /// A count for the whole tile.
    pub fn count(&self, name: &str) -> Result<u64> {
        let member = self.members.get(name).ok_or_else(|| format!("its feature table has no {name}"))?;
        match member.as_u64().or(member[0].as_u64()) {
            Some(count) => Ok(count),
            None => Ok(u32::from_le_bytes(self.values(name, member, 1)?[0]).into()),
        }
    }

    /// A vector for the whole tile.
    pub fn vector(&self, name: &str) -> Result<Option<DVec3>> {
        let read = |member: &Value| match DVec3::deserialize(member) {
            Ok(vector) => Ok(vector),
            Err(_) => Ok(floats(&self.values(name, member, 1)?[0])),
        };
        self.members.get(name).map(read).transpose()
    }

    /// The bytes of a value for each of `count` features.
    pub fn column<const BYTES: usize>(&self, name: &str, count: usize) -> Result<Option<&'a [[u8; BYTES]]>> {
        self.members.get(name).map(|member| self.values(name, member, count)).transpose()
    }

    fn values<const BYTES: usize>(&self, name: &str, member: &Value, count: usize) -> Result<&'a [[u8; BYTES]]> {
        let offset = member["byteOffset"].as_u64().ok_or_else(|| format!("its {name} has no byteOffset"))?;
        let values = self.body.get(offset as usize..).and_then(|rest| rest.as_chunks().0.get(..count));
        values.ok_or_else(|| format!("its {name} reaches past the end of its feature table").into())
    }
}

pub(super) fn floats(bytes: &[u8; 12]) -> DVec3 {
    DVec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis]).into()))
}
