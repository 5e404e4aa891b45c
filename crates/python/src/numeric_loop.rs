//! Runs a loop that only does arithmetic to the end of its steps, many times as fast as Python.
//!
//! Nothing shorter shows that a loop outlasts its limit if its numbers wander and never repeat, as
//! in a Collatz sequence with a wrong constant. `python/bugsmith_numeric.py` translates the loop.
//!
//! Every number is a float here, which is exact for the integers below 2^53. Wherever Python would
//! need more, or would raise an exception, the loop is left to Python.

use serde::Deserialize;

const MAX_EXACT: f64 = (1_u64 << 53) as f64;
const FRACTION_BITS: u64 = (1 << 52) - 1;
/// What a number in a list takes, with its pointer and the list's spare room.
const ITEM_BYTES: u64 = 48;

#[derive(Deserialize)]
pub(crate) struct NumericLoop {
    round: Vec<Instruction>,
    /// JSON has no word for infinity.
    register_bits: Vec<u64>,
    /// Each round takes one.
    steps_left: u64,
}

#[derive(Deserialize)]
struct Instruction {
    operation: Operation,
    /// The register of the result, or where a jump goes.
    target: u8,
    left: u8,
    right: u8,
    /// Whether the result is sure to be a float in Python too.
    is_float: bool,
}

/// Most have their names from Python's syntax tree.
#[derive(Debug, Clone, Copy, Deserialize)]
enum Operation {
    Add,
    Sub,
    Mult,
    Div,
    FloorDiv,
    Mod,
    Abs,
    Int,
    Eq,
    NotEq,
    Lt,
    LtE,
    Gt,
    GtE,
    And,
    Or,
    Copy,
    Append,
    Jump,
    JumpIfZero,
    Leave,
}

impl NumericLoop {
    /// Whether it is sure to use up its steps, which are at most `max_steps`, before its `memory`.
    pub(crate) fn runs_out_of_steps(&self, max_steps: u64, memory: u64) -> bool {
        let mut registers = [0.0; 256];
        for (register, &bits) in registers.iter_mut().zip(&self.register_bits) {
            *register = f64::from_bits(bits);
        }
        let mut items = 0;
        self.steps_left <= max_steps
            && (0..=self.steps_left).all(|_| self.run_round(&mut registers, &mut items))
            && items * ITEM_BYTES < memory
    }

    /// Returns whether the loop is sure to go on.
    fn run_round(&self, registers: &mut [f64; 256], appended_items: &mut u64) -> bool {
        let mut place = 0;
        while let Some(instruction) = self.round.get(place) {
            place += 1;
            let target = usize::from(instruction.target);
            let left = registers[usize::from(instruction.left)];
            let right = registers[usize::from(instruction.right)];
            match instruction.operation {
                Operation::JumpIfZero if left != 0.0 => {}
                // A round must end, whatever the child has sent.
                Operation::Jump | Operation::JumpIfZero => place = place.max(target),
                Operation::Append => *appended_items += 1,
                operation => {
                    let result = operation.apply(left, right);
                    let largest = if instruction.is_float {
                        f64::INFINITY
                    } else {
                        MAX_EXACT - 1.0
                    };
                    if result.is_nan() || result.abs() > largest {
                        return false;
                    }
                    registers[target] = result;
                }
            }
        }
        true
    }
}

impl Operation {
    /// NaN means that only Python can tell.
    #[inline(always)]
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Sub => left - right,
            Self::Mult => left * right,
            Self::Div if right != 0.0 => left / right,
            Self::FloorDiv if is_small_integer(left) && is_small_integer(right) => {
                (left - remainder(left, right)) / right
            }
            Self::Mod => remainder(left, right),
            Self::Abs => left.abs(),
            Self::Int => left.trunc(),
            Self::Eq => f64::from(left == right),
            Self::NotEq => f64::from(left != right),
            Self::Lt => f64::from(left < right),
            Self::LtE => f64::from(left <= right),
            Self::Gt => f64::from(left > right),
            Self::GtE => f64::from(left >= right),
            Self::And => f64::from(left != 0.0 && right != 0.0),
            Self::Or => f64::from(left != 0.0 || right != 0.0),
            Self::Copy => left,
            Self::Div
            | Self::FloorDiv
            | Self::Append
            | Self::Jump
            | Self::JumpIfZero
            | Self::Leave => f64::NAN,
        }
    }
}

/// The sum of two such is exact too.
fn is_small_integer(number: f64) -> bool {
    number.abs() < MAX_EXACT / 2.0 && (number as i64) as f64 == number
}

/// Python's has the sign of the divisor.
#[inline(always)]
fn remainder(left: f64, right: f64) -> f64 {
    // `%` takes a step for each bit of the quotient. By a power of two, a division is exact too.
    let is_power_of_two = right.is_normal() && right.to_bits() & FRACTION_BITS == 0;
    let quotient = left / right;
    let rest = if is_power_of_two && quotient.abs() < i64::MAX as f64 {
        left - (quotient as i64) as f64 * right
    } else {
        left % right
    };
    let has_other_sign = if right < 0.0 { rest > 0.0 } else { rest < 0.0 };
    if has_other_sign { rest + right } else { rest }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// Prints each operation on all pairs of awkward numbers. An exception gives NaN.
    const RESULTS: &str = r#"
import operator as op
numbers = [0, 1, 2, 3, 7, 2**51 + 1, 2**53 - 1, 0.0, 0.1, 0.5, 2.0, 7.5, 5e-324, 2.0**53 + 2]
numbers += [4579779172169015.0, 763296528694835.5, 1e30, 1e308, float("inf")]
numbers += [-number for number in numbers]
for name, function in dict(Add=op.add, Mult=op.mul, Div=op.truediv, FloorDiv=op.floordiv, Mod=op.mod).items():
    for left in numbers:
        for right in numbers:
            try:
                result = function(left, right)
            except ArithmeticError:
                result = "nan"
            print(name, left, right, result)
"#;

    #[test]
    fn each_result_is_pythons_or_is_left_to_it() {
        let output = Command::new("python3").args(["-c", RESULTS]).output();
        let mut known = 0;
        for line in String::from_utf8(output.unwrap().stdout).unwrap().lines() {
            let words: Vec<&str> = line.split(' ').collect();
            let operation: Operation = serde_json::from_value(words[0].into()).unwrap();
            let [left, right, expected] = [1, 2, 3].map(|at| words[at].parse::<f64>().unwrap());
            let result = operation.apply(left, right);
            assert!(result.is_nan() || result == expected, "{line}: {result}");
            known += usize::from(!result.is_nan());
        }
        assert!(known > 5000, "only {known} results");
    }
}
