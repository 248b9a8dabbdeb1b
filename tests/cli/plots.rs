//! `cellide plot`.

use crate::sandbox::Sandbox;

const SQUARES: &str = "time,a,b\n0,0,\n1,1,2.5\n2,4,2\n3,9,1.5\n";

/// The corners of the first data line in an SVG file.
fn first_line(svg: &str) -> Vec<[f64; 2]> {
    let line = svg
        .lines()
        .find(|line| line.starts_with("<polyline") && line.contains("#0072B2"))
        .unwrap();
    let points = line
        .split("points=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let corner = |text: &str| {
        text.split_once(',')
            .map(|(x, y)| [x, y].map(|n| n.parse().unwrap()))
    };
    points.split_whitespace().filter_map(corner).collect()
}

#[test]
fn points_stand_in_proportion_to_their_values() {
    let sandbox = Sandbox::with("t.csv", SQUARES);
    let summary = sandbox.json("plot t.csv -o t.svg");
    assert_eq!(summary["panels"], serde_json::json!(["a", "b"]));
    let line = first_line(&sandbox.text("t.svg"));
    assert_eq!(line.len(), 4);
    for (n, point) in line.iter().enumerate() {
        let share = |axis: usize| (point[axis] - line[0][axis]) / (line[3][axis] - line[0][axis]);
        assert!(
            (share(0) - n as f64 / 3.0).abs() < 0.01
                && (share(1) - (n * n) as f64 / 9.0).abs() < 0.01
        );
    }
    assert!(line[3][1] < line[0][1], "larger values are higher");

    // A power law is straight on logarithmic axes, which have no place for zero.
    sandbox.json("plot t.csv -y a --log xy -o t.svg");
    let line = first_line(&sandbox.text("t.svg"));
    assert_eq!(line.len(), 3);
    let share = |axis: usize| (line[1][axis] - line[0][axis]) / (line[2][axis] - line[0][axis]);
    assert!((share(0) - 2f64.log(3.0)).abs() < 0.01 && (share(1) - share(0)).abs() < 0.01);
}

#[test]
fn a_table_from_a_spreadsheet_gives_the_same_picture() {
    let sandbox = Sandbox::with("clean.csv", SQUARES);
    let saved = SQUARES
        .replace(',', ";")
        .replace('.', ",")
        .replace('\n', "\r\n;;\r\n");
    sandbox.write(
        "saved.csv",
        format!("\u{feff}My run;;\r\n# a note\r\n{saved}"),
    );
    let picture = |name: &str| {
        sandbox.json(&format!("plot {name}.csv -o {name}.png"));
        std::fs::read(sandbox.path(&format!("{name}.png"))).unwrap()
    };
    assert!(picture("clean") == picture("saved"));
}

#[test]
fn runs_and_benchmarks_are_drawn() {
    let sandbox = Sandbox::new();
    sandbox.json("run gas --bodies 108 --steps 30 --series s.csv --rdf g.csv");
    assert_eq!(
        sandbox.json("plot s.csv -o s.png")["panels"][0],
        "kinetic_energy, total_energy"
    );
    assert_eq!(
        sandbox.json("plot g.csv g.csv -o g.png")["panels"],
        serde_json::json!(["g"])
    );
    for (sizes, title) in [("100", "poly, 100 bodies"), ("100,200", "poly, ms")] {
        let results = sandbox.json(&format!("bench poly --backend cpu --bodies {sizes}"));
        sandbox.write("b.json", results.to_string());
        assert_eq!(sandbox.json("plot b.json -o b.svg")["panels"][0], title);
        assert!(sandbox.text("b.svg").contains("cpu"));
    }
}

#[test]
fn names_stay_text_and_faults_are_named() {
    let sandbox = Sandbox::with("t.csv", "x,<script>&\n1,2\n");
    sandbox.json("plot t.csv -o t.svg");
    assert!(sandbox.text("t.svg").contains("&lt;script&gt;&amp;"));
    sandbox.refuses(
        "plot t.csv -y z -o t.svg",
        &["t.csv", "\"z\"", "x, <script>"],
    );
    sandbox.refuses("plot t.csv -o t.pdf", &[".png or .svg"]);
    sandbox.refuses("plot t.csv -o t.png --size 10x10", &["at least 240x160"]);
    for (text, phrase) in [
        ("x,y\n1,2\n2,three\n", "\"three\""),
        ("x,y\n1,2,3\n", "3 values under 2 names"),
        ("1,2\n", "no header"),
        ("x,y\n", "no rows"),
        ("x;y\n1,5;2\n2.5;3\n", "one decimal mark"),
    ] {
        sandbox.write("t.csv", text);
        sandbox.refuses("plot t.csv -o t.png", &["t.csv", phrase]);
    }
    sandbox.write("b.json", "{\"pairs\": 3}");
    sandbox.refuses("plot b.json -o t.png", &["b.json", "cellide bench --json"]);
}

#[test]
fn no_curve_leaves_the_range_of_its_data() {
    // Sharp peaks up and down, a zigzag, and a curve that turns back on itself.
    let series: [fn(u32) -> [u32; 2]; 4] = [
        |n| [n, 1000 * u32::from(n % 150 == 75)],
        |n| [n, 1000 * u32::from(n % 150 != 75)],
        |n| [n, n * n % 13],
        |n| [n % 2 * 500 + n % 7, n / 100],
    ];
    for (point, size) in series
        .into_iter()
        .zip(["900x540", "400x300", "240x160", "400x300"])
    {
        let rows = (0..900).map(point).map(|[x, y]| format!("{x},{y}\n"));
        let sandbox = Sandbox::with("t.csv", format!("t,y\n{}", rows.collect::<String>()));
        sandbox.json(&format!("plot t.csv --size {size} -o t.svg"));
        sandbox.json(&format!("plot t.csv --size {size} -o t.png"));
        let svg = sandbox.text("t.svg");
        assert!(svg.starts_with("<svg stroke-linejoin=\"round\""));

        let file = std::fs::File::open(sandbox.path("t.png")).unwrap();
        let decoder = png::Decoder::new(std::io::BufReader::new(file));
        let mut reader = decoder.read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(info.color_type.samples()).zip(0..);
        // All but the curve is grey.
        let blue = pixels.filter(|(pixel, _)| pixel[2] > pixel[0].saturating_add(8));
        let drawn = blue.map(|(_, at)| [at % info.width, at / info.width].map(f64::from));
        let [drawn, data] = [drawn.collect(), first_line(&svg)].map(|points: Vec<[f64; 2]>| {
            let along = |axis: usize| points.iter().map(move |point| point[axis]);
            [0, 1].map(|axis| [f64::min, f64::max].map(|pick| along(axis).reduce(pick).unwrap()))
        });
        for (drawn_end, data_end) in drawn.as_flattened().iter().zip(data.as_flattened()) {
            assert!(
                (drawn_end - data_end).abs() <= 1.0,
                "{drawn:?} for {data:?}"
            );
        }
    }
}

#[test]
fn extreme_values_stay_inside_a_logarithmic_axis() {
    for values in ["1e-299\n2,1e299", "1\n2,1.0000000000000002"] {
        let sandbox = Sandbox::with("t.csv", format!("t,y\n1,{values}\n"));
        sandbox.json("plot t.csv --log y -o t.svg");
        let svg = sandbox.text("t.svg");
        let heights = svg.split(" y1=\"").skip(1);
        let heights = heights.map(|rest| rest.split('"').next().unwrap().parse::<f64>().unwrap());
        let mut heights = heights.chain(first_line(&svg).into_iter().map(|[_, y]| y));
        assert!(heights.all(|y| (0.0..540.0).contains(&y)), "{svg}");
    }
}
