//! An order of a grid's squares in which each touches the last and any run of them is compact:
//! a Hilbert curve, generalised to rectangles.

type Vector = [i32; 2];

/// Every `[column, row]` once.
pub fn through_grid(columns: u32, rows: u32) -> Vec<Vector> {
    let (across, down) = ([columns as i32, 0], [0, rows as i32]);
    // The curve ends in the corner along its main axis. By the parity of a chessboard, it can do
    // so with no diagonal step only if that axis is even or both are odd.
    let main_is_across =
        if columns % 2 == rows % 2 { columns >= rows } else { columns.is_multiple_of(2) };
    let mut order = Vec::new();
    if main_is_across {
        fill([0, 0], across, down, &mut order);
    } else {
        fill([0, 0], down, across, &mut order);
    }
    order
}

/// Covers the rectangle that `main` and `cross` span from `corner`, ending along `main`.
fn fill(corner: Vector, main: Vector, cross: Vector, order: &mut Vec<Vector>) {
    let (width, height) = (length(main), length(cross));
    let (along, over) = (main.map(i32::signum), cross.map(i32::signum));
    let at = |x: i32, y: i32| [0, 1].map(|axis| corner[axis] + along[axis] * x + over[axis] * y);
    let times = |unit: Vector, count: i32| unit.map(|part| part * count);
    // An even part keeps the parity right for the pieces.
    let half = |side: i32| if side > 2 { (side / 2 + 1) & !1 } else { side / 2 };

    if width == 1 || height == 1 {
        order.extend((0..width).flat_map(|x| (0..height).map(move |y| at(x, y))));
    } else if 2 * width > 3 * height {
        let left = half(width);
        fill(corner, times(along, left), cross, order);
        fill(at(left, 0), times(along, width - left), cross, order);
    } else {
        let (left, low) = (width / 2, half(height));
        fill(corner, times(over, low), times(along, left), order);
        fill(at(0, low), main, times(over, height - low), order);
        fill(at(width - 1, low - 1), times(over, -low), times(along, left - width), order);
    }
}

fn length([x, y]: Vector) -> i32 {
    x.abs() + y.abs()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn visits_every_square_once_by_single_steps() {
        for (columns, rows) in
            (1..=24).flat_map(|columns| (1..=24).map(move |rows| (columns, rows)))
        {
            let order = through_grid(columns, rows);
            let all = (0..columns as i32).flat_map(|x| (0..rows as i32).map(move |y| [x, y]));
            assert_eq!(order.len() as u32, columns * rows);
            assert_eq!(BTreeSet::from_iter(order.iter().copied()), all.collect());
            let is_step = |[a, b]: &[Vector; 2]| length([a[0] - b[0], a[1] - b[1]]) == 1;
            assert!(order.array_windows().all(is_step), "{columns} x {rows}");
        }
    }
}
