//! `PairFinder`.

use bytemuck::cast_slice;
use cellide::{DEFAULT_MAX_PAIRS, Domain, PairFinder, PairList, check_memory};
use js_sys::Uint32Array;
use wasm_bindgen::prelude::*;

use crate::arrays::list_fields;
use crate::backend::Choice;
use crate::bodies::BodySet;
use crate::domain;
use crate::errors::Result;
use crate::values::{object, or_null, report};

/// The form in which a search returns its pairs.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Output {
    Unsorted,
    Sorted,
    Lists,
}

struct Search {
    first: BodySet,
    second: Option<BodySet>,
    domain: Domain,
    margin: f64,
    max_pairs: usize,
    output: Output,
}

#[wasm_bindgen]
pub struct Finder {
    finder: PairFinder,
    choice: Choice,
}

#[wasm_bindgen]
impl Finder {
    pub async fn create(backend: &str) -> Result<Finder> {
        let mut choice = Choice::open(backend).await?;
        let finder = match PairFinder::new(choice.backend) {
            Ok(finder) => finder,
            Err(error) => {
                choice.fall_back(error)?;
                PairFinder::new(choice.backend)?
            }
        };
        Ok(Self { finder, choice })
    }

    pub async fn find(
        &mut self,
        first: BodySet,
        second: Option<BodySet>,
        domain: &[f64],
        margin: f64,
        max_pairs: Option<usize>,
        output: Output,
    ) -> Result<JsValue> {
        let search = Search {
            first,
            second,
            domain: domain::unpack(domain)?,
            margin,
            max_pairs: max_pairs.unwrap_or(DEFAULT_MAX_PAIRS),
            output,
        };
        let fields = match search.run(&mut self.finder).await {
            Ok(fields) => fields,
            Err(error) => {
                self.choice.fall_back(error)?;
                self.finder = PairFinder::new(self.choice.backend)?;
                search.run(&mut self.finder).await?
            }
        };
        let report = report(self.finder.report(), self.choice.fallback.as_deref());
        Ok(object(fields.into_iter().chain([("report", report)])))
    }
}

type Fields = [(&'static str, JsValue); 2];

impl Search {
    async fn run(&self, finder: &mut PairFinder) -> cellide::Result<Fields> {
        finder
            .set_domain(self.domain)
            .set_margin(self.margin)
            .set_max_pairs(self.max_pairs);
        let first = self.first.bodies();
        let list = match &self.second {
            Some(second) => finder.find_between_async(first, second.bodies()).await?,
            None => finder.find_async(first).await?,
        };
        Ok(match self.output {
            Output::Unsorted => pair_fields(list, None),
            Output::Sorted => {
                let hash = hash(list.sort());
                pair_fields(list, Some(hash))
            }
            Output::Lists => {
                // Each pair is in two lists.
                check_memory(list.len(), "pairs", 2 * size_of::<u32>())?;
                list_fields(&list.neighbour_lists())
            }
        })
    }
}

fn pair_fields(list: &PairList, hash: Option<String>) -> Fields {
    let indices: &[u32] = cast_slice(list);
    [
        ("pairs", Uint32Array::from(indices).into()),
        ("hash", or_null(hash)),
    ]
}

/// The 64-bit FNV-1a hash that `cellide pairs --json` prints. WebAssembly is little-endian, so the
/// list's own bytes are those that are hashed.
pub fn hash(list: &PairList) -> String {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    let bytes: &[u8] = cast_slice(list);
    let mix = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(PRIME);
    format!("{:016x}", bytes.iter().fold(OFFSET_BASIS, mix))
}
