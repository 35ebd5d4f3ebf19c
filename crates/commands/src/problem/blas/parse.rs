//! From a BLAS client's command to its problem, and to that problem's name.

use super::flags::Flags;
use super::{Blas, BlasType, MatrixProduct};
use crate::{Command, CommandError, Dialect};

const DEFAULT_SIZE: u64 = 128;
const SIZES: [&str; 3] = ["-m", "-n", "-k"];
const TYPES: [&str; 4] = ["--a_type", "--b_type", "--c_type", "--d_type"];
/// The leading dimension and the stride of the matrices A, B, C, D and E.
const LAYOUTS: [[&str; 2]; 5] = [
    ["--lda", "--stride_a"],
    ["--ldb", "--stride_b"],
    ["--ldc", "--stride_c"],
    ["--ldd", "--stride_d"],
    ["--lde", "--stride_e"],
];

/// Takes flags from a command, and writes to the name those that matter.
struct Parser<'a> {
    flags: Flags<'a>,
    name: Command,
    is_rocblas: bool,
}

impl Blas {
    pub(in crate::problem) fn parse(command: &Command) -> Result<Self, CommandError> {
        let mut parser = Parser {
            flags: Flags::read(command)?,
            name: Command::new(command.dialect, &[command.op()]),
            is_rocblas: command.dialect == Dialect::Rocblas,
        };
        let function = parser.function()?;
        // `gemm_strided_batched_ex` is a `gemm`, but `gemmt` is not.
        let routine = function.split('_').next().unwrap_or_default();
        let is_batched = !parser.is_rocblas || function.contains("_batched");
        let batch = parser.flags.take("--batch_count", "a whole number")?;
        let batch = batch.filter(|_| is_batched).unwrap_or(1);
        let has_strides = batch > 1 && (!parser.is_rocblas || function.contains("_strided"));
        let (products, shared) = match routine {
            // The flags do not state the sizes of each of rocBLAS's groups.
            _ if function.contains("_grouped") => Default::default(),
            "gemm" | "matmul" => parser.gemm(has_strides)?,
            "gemv" => parser.gemv()?,
            _ => Default::default(),
        };
        parser.name.flag_unless("--batch_count", batch, 1);
        let mut types = parser.types()?;
        if routine == "gemv" {
            types = [0, 0, 2, 2].map(|matrix| types[matrix].clone());
        }
        parser.scalar(["--alpha", "--alphai"], true)?;
        let reads_c = parser.scalar(["--beta", "--betai"], false)?;
        let Parser {
            flags, mut name, ..
        } = parser;
        for (flag, value) in flags.rest() {
            name.extend([flag, value].iter().filter(|word| !word.is_empty()));
        }
        // A copy has no room to spare.
        let name = name.clone();
        Ok(Self {
            function,
            products,
            batch,
            types,
            reads_c,
            name,
            shared,
        })
    }
}

impl Parser<'_> {
    fn function(&mut self) -> Result<String, CommandError> {
        if self.flags.most_repeats(&["--yaml", "--data"]) > 0 {
            return Err(CommandError::invalid(
                "its problems are in a file that is not read; give a command for each",
            ));
        }
        let function = self.flags.take::<String>("-f", "a function")?;
        let default = if self.is_rocblas { "" } else { "matmul" };
        let function = function.unwrap_or_else(|| default.into());
        if function.is_empty() {
            return Err(CommandError::invalid("rocblas-bench needs -f FUNCTION"));
        }
        self.name.flag_unless("-f", function.as_str(), default);
        Ok(function)
    }

    fn is_transposed(&mut self, matrix: char) -> Result<bool, CommandError> {
        let flag = format!(
            "--{}{matrix}",
            if self.is_rocblas {
                "transpose"
            } else {
                "trans"
            }
        );
        let letter = self.flags.take(&flag, "N, T or C")?.unwrap_or('N');
        let letter = letter.to_ascii_uppercase();
        if !"NTC".contains(letter) {
            return Err(CommandError::Invalid(format!(
                "{flag} must be N, T or C, not `{letter}`"
            )));
        }
        self.name.flag_unless(&flag, letter, 'N');
        Ok(letter != 'N')
    }

    /// Takes the sizes of each member, and writes them in order.
    fn products(
        &mut self,
        flags: &[&str],
        members: usize,
    ) -> Result<Vec<MatrixProduct>, CommandError> {
        let mut columns = Vec::new();
        for flag in SIZES {
            columns.push(self.flags.take_sizes(flag, members)?);
        }
        let product = |member: usize| {
            let sizes = [0, 1, 2].map(|size| columns[size][member].unwrap_or(DEFAULT_SIZE));
            flags
                .iter()
                .zip(sizes)
                .for_each(|(flag, size)| _ = self.name.flag(flag, size));
            let [m, n, k] = sizes;
            MatrixProduct { m, n, k }
        };
        Ok((0..members).map(product).collect())
    }

    fn gemv(&mut self) -> Result<(Vec<MatrixProduct>, [bool; 2]), CommandError> {
        let MatrixProduct { m, n, .. } = self.products(&SIZES[..2], 1)?[0];
        let (m, k) = if self.is_transposed('A')? {
            (n, m)
        } else {
            (m, n)
        };
        Ok((vec![MatrixProduct { m, n: 1, k }], [false; 2]))
    }

    fn gemm(&mut self, has_strides: bool) -> Result<(Vec<MatrixProduct>, [bool; 2]), CommandError> {
        let mut members = 1;
        if !self.flags.take_all("--grouped_gemm").is_empty() {
            self.name.extend(["--grouped_gemm"]);
            members = self
                .flags
                .most_repeats(&[&SIZES, LAYOUTS.as_flattened()].concat())
                .max(1);
        }
        let products = self.products(&SIZES, members)?;
        let transposed = [self.is_transposed('A')?, self.is_transposed('B')?];
        let any_stride = !self.flags.take_all("--any_stride").is_empty();
        let (mut shared, mut needs_any_stride) = ([false; 5], false);
        for (matrix, [leading_flag, stride_flag]) in LAYOUTS.into_iter().enumerate() {
            let given = self.flags.take_sizes(leading_flag, members)?;
            let given = given
                .into_iter()
                .zip(self.flags.take_sizes(stride_flag, members)?);
            // Each with what the client takes in its absence.
            let (mut leading, mut strides) = (Vec::new(), Vec::new());
            for (&MatrixProduct { m, n, k }, (given_leading, stride)) in products.iter().zip(given)
            {
                let (rows, columns) = match (matrix, transposed) {
                    (0, [false, _]) => (m, k),
                    (0, _) => (k, m),
                    (1, [_, false]) => (k, n),
                    (1, _) => (n, k),
                    _ => (m, n),
                };
                // The clients raise what is too small, but for rocBLAS's strides of A and B.
                let default = if self.is_rocblas { DEFAULT_SIZE } else { 0 };
                let length = given_leading.unwrap_or(default).max(rows);
                leading.push((length, default.max(rows)));
                let is_raised = !self.is_rocblas || matrix > 1;
                let least = if is_raised {
                    length.saturating_mul(columns)
                } else {
                    0
                };
                let stride = stride.unwrap_or(default * default);
                let stride = if any_stride {
                    stride
                } else {
                    stride.max(least)
                };
                strides.push((stride, least.max(default * default)));
                shared[matrix] = has_strides && stride == 0;
                needs_any_stride |= has_strides && stride < least && matrix < 4;
            }
            self.write_unless_default(leading_flag, &leading);
            if has_strides && matrix < 4 {
                self.write_unless_default(stride_flag, &strides);
            }
        }
        self.name.extend(needs_any_stride.then_some("--any_stride"));
        Ok((products, [shared[0], shared[1]]))
    }

    /// Writes a value for every member or for none, since only their order tells whose they are.
    fn write_unless_default(&mut self, flag: &str, values: &[(u64, u64)]) {
        if values.iter().any(|(value, default)| value != default) {
            values
                .iter()
                .for_each(|(value, _)| _ = self.name.flag(flag, value));
        }
    }

    fn types(&mut self) -> Result<[BlasType; 4], CommandError> {
        let named = |name: &str| name.parse::<BlasType>().expect("a known type");
        let mut take = |flag, default: &BlasType| {
            let given = self.flags.take(flag, "a type such as f16_r")?;
            Ok(given.unwrap_or_else(|| default.clone()))
        };
        let single = named("f32_r");
        let precision = take("-r", &named(if self.is_rocblas { "s" } else { "h" }))?;
        let [a, b, c, d] = TYPES.map(|flag| take(flag, &precision));
        let types = [a?, b?, c?, d?];
        let compute = take(
            "--compute_type",
            if self.is_rocblas { &precision } else { &single },
        )?;

        self.name.flag("-r", &types[0]);
        for (flag, element) in TYPES.iter().zip(&types) {
            self.name.flag_unless(flag, element, &types[0]);
        }
        let default = if self.is_rocblas { &types[0] } else { &single };
        self.name.flag_unless("--compute_type", &compute, default);
        Ok(types)
    }

    /// Whether a scalar is other than zero, which is all that changes the work.
    fn scalar(
        &mut self,
        [real, imaginary]: [&str; 2],
        default: bool,
    ) -> Result<bool, CommandError> {
        let mut is_set = |flag, default| {
            let value = self.flags.take::<f64>(flag, "a number")?;
            Ok(value.map_or(default, |value| value != 0.0))
        };
        let is_set = is_set(real, default)? | is_set(imaginary, false)?;
        self.name
            .flag_unless(real, u8::from(is_set), default.into());
        Ok(is_set)
    }
}
